# From the repository's root: docker build -f deploy/Dockerfile -t streamer:0.4.0 .

# The full image has a C compiler, for a platform on which a dependency has no wheel.
FROM python:3.11.13-bookworm AS build
WORKDIR /src
COPY pyproject.toml README.md ./
COPY models models
COPY streamer streamer
RUN python3 -m venv --without-pip /opt/streamer \
 && python3 -m pip --python /opt/streamer/bin/python install --quiet --no-cache-dir --no-compile .
# The kernels get a generic target, so that they are found on any processor of this architecture.
# The imports leave bytecode for just the modules that a worker uses, and -I keeps ./streamer out of them.
RUN NUMBA_CPU_NAME=generic NUMBA_CACHE_DIR=/opt/streamer/kernels \
    /opt/streamer/bin/python -I -c "import streamer.cli, streamer.app.worker as w; w.BaseModels.load().warm_up()"
COPY deploy/entrypoint.sh /opt/streamer/bin/

FROM python:3.11.13-slim-bookworm
RUN useradd --uid 10001 --user-group --no-create-home --home-dir /var/lib/streamer streamer \
 && install -d -o streamer -g streamer /var/lib/streamer
COPY --from=build /opt/streamer /opt/streamer
ENV PATH=/opt/streamer/bin:$PATH \
    NUMBA_CPU_NAME=generic \
    NUMBA_CACHE_DIR=/tmp/kernels \
    STREAMER_DATA_DIR=/var/lib/streamer \
    STREAMER_HTTP_HOST=0.0.0.0
USER 10001:10001
EXPOSE 6066
ENTRYPOINT ["sh", "/opt/streamer/bin/entrypoint.sh"]
CMD ["run"]

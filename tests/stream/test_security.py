"""A cluster with TLS, SASL and access lists, and the one line that each wrong setting gives."""

import pytest
import trustme
from confluent_kafka.admin import AclBinding
from cryptography.hazmat.primitives import serialization

from harness import samples
from harness.rig import Rig
from streamer.local.kafka import LocalKafka, free_port

PASSWORD = "correct-horse"
PORTS = {}
"""The port of each secured protocol, once the broker is starting."""
_LOGIN = "org.apache.kafka.common.security"
_PLAIN_LOGIN = f'{_LOGIN}.plain.PlainLoginModule required user_app="{PASSWORD}";'


@pytest.fixture(scope="module")
def keys(tmp_path_factory):
    folder, authority = tmp_path_factory.mktemp("keys"), trustme.CA()
    authority.cert_pem.write_to_path(folder / "ca.pem")
    trustme.CA().cert_pem.write_to_path(folder / "other-ca.pem")
    authority.issue_cert("127.0.0.1").private_key_and_cert_chain_pem.write_to_path(folder / "client.pem")
    server = authority.issue_cert("127.0.0.1")
    key = serialization.load_pem_private_key(server.private_key_pem.bytes(), None)
    pkcs8 = key.private_bytes(
        serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()
    )
    (folder / "server.pem").write_bytes(pkcs8 + server.cert_chain_pems[0].bytes())
    (folder / "password").write_text(PASSWORD + "\n")
    return folder


@pytest.fixture(scope="module")
def secured(keys):
    config = {
        "ssl.keystore.type": "PEM",
        "ssl.keystore.location": keys / "server.pem",
        "ssl.truststore.type": "PEM",
        "ssl.truststore.location": keys / "ca.pem",
        "listener.name.ssl.ssl.client.auth": "required",
        "listener.security.protocol.map": "PLAINTEXT:PLAINTEXT,CONTROLLER:PLAINTEXT,SSL:SSL,SASL_SSL:SASL_SSL",
        "sasl.enabled.mechanisms": "PLAIN,SCRAM-SHA-512",
        "listener.name.sasl_ssl.scram-sha-512.sasl.jaas.config": f"{_LOGIN}.scram.ScramLoginModule required;",
        "listener.name.sasl_ssl.plain.sasl.jaas.config": _PLAIN_LOGIN,
        "authorizer.class.name": "org.apache.kafka.metadata.authorizer.StandardAuthorizer",
        "allow.everyone.if.no.acl.found": "true",
        "super.users": "User:ANONYMOUS",
    }
    PORTS.update(SASL_SSL=free_port(), SSL=free_port())
    scram = ["--add-scram", f"SCRAM-SHA-512=[name=app,password={PASSWORD}]"]
    with LocalKafka(keys / "kafka", config=config, listeners=PORTS, format_options=scram) as node:
        yield node


@pytest.fixture
def rig(secured, keys, tmp_path):
    """The rig's own client uses the plain port, and streamer logs in with SCRAM."""
    with Rig(secured.address, tmp_path, quick=True) as rig:
        rig.env |= {
            "STREAMER_BROKERS": f"127.0.0.1:{PORTS['SASL_SSL']}",
            "STREAMER_SSL_CA_FILE": str(keys / "ca.pem"),
            "STREAMER_SASL_MECHANISM": "scram-sha-512",
            "STREAMER_SASL_USERNAME": "app",
            "STREAMER_SASL_PASSWORD": PASSWORD,
        }
        yield rig


def by_certificate(keys):
    return {
        "STREAMER_BROKERS": f"127.0.0.1:{PORTS['SSL']}",
        "STREAMER_SASL_USERNAME": "",
        "STREAMER_SSL_CERT_FILE": str(keys / "client.pem"),
    }


@pytest.mark.parametrize("way", ["scram", "plain", "certificate"])
def test_posts_and_labels_flow(rig, keys, way):
    if way == "plain":
        rig.env |= {"STREAMER_SASL_MECHANISM": "PLAIN", "STREAMER_SASL_PASSWORD": ""}
        rig.env |= {"STREAMER_SASL_PASSWORD_FILE": str(keys / "password")}
    elif way == "certificate":
        rig.env |= by_certificate(keys)
    worker = rig.worker("--log-level", "debug")
    rig.run("send", input='{"id": 0, "text": "Fine"}')
    worker.json("/v1/feedback", samples.labels(1))
    rig.drained()
    rig.drained("feedback")
    assert samples.ids(rig.events()) == [0]
    assert PASSWORD not in worker.log()


@pytest.mark.parametrize(
    ("wrong", "advice"),
    [
        (lambda keys: {"STREAMER_SASL_PASSWORD": "wrong-horse"}, "--sasl-username"),
        (lambda keys: {"STREAMER_SASL_MECHANISM": "SCRAM-SHA-256"}, "--sasl-mechanism"),
        (lambda keys: {"STREAMER_SSL_CA_FILE": str(keys / "other-ca.pem")}, "--ssl-ca-file"),
        (lambda keys: {"STREAMER_SECURITY_PROTOCOL": "PLAINTEXT"}, "--security-protocol"),
        (lambda keys: by_certificate(keys) | {"STREAMER_SSL_CERT_FILE": ""}, "credentials"),
        (lambda keys: {"STREAMER_BROKERS": f"127.0.0.1:{free_port()}"}, "--brokers"),
    ],
)
def test_a_wrong_setting_gives_one_line_and_a_failing_exit(rig, keys, wrong, advice):
    rig.env |= wrong(keys)
    done = rig.run("run", "--http-port", 0, check=False, timeout=60)
    (line,) = done.stderr.splitlines()
    assert done.returncode == 1 and advice in line and "horse" not in line


def test_without_the_right_to_create_topics_one_message_lists_them(rig):
    rig.create("posts")
    rules = [AclBinding("TOPIC", rig.prefix, "PREFIXED", "User:app", "*", op, "ALLOW") for op in ("READ", "WRITE")]
    rules.append(AclBinding("BROKER", "kafka-cluster", "LITERAL", "User:nobody", "*", "CREATE", "ALLOW"))
    for rule in rig.admin.create_acls(rules).values():
        rule.result()
    (line,) = rig.run("run", "--http-port", 0, check=False).stderr.splitlines()
    assert f"{rig.topic('enriched')} (partitions=12" in line and "cleanup.policy=compact" in line
    assert rig.topic("posts") not in line

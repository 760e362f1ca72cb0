"""The partition that Kafka's Java producer chooses for a key."""

from struct import iter_unpack

_SEED, _MULTIPLIER, _32_BITS = 0x9747B28C, 0x5BD1E995, 0xFFFFFFFF


def partition_of(key: bytes, partitions: int) -> int:
    """The key's MurmurHash2, modulo the count. aiokafka's function for this takes longer than sending the record."""
    whole = len(key) & ~3
    state = _SEED ^ len(key)
    for (word,) in iter_unpack("<I", key[:whole]):
        word = word * _MULTIPLIER & _32_BITS
        state = (state * _MULTIPLIER ^ (word ^ word >> 24) * _MULTIPLIER) & _32_BITS
    if whole < len(key):
        state = (state ^ int.from_bytes(key[whole:], "little")) * _MULTIPLIER & _32_BITS
    state = (state ^ state >> 13) * _MULTIPLIER & _32_BITS
    return ((state ^ state >> 15) & 0x7FFFFFFF) % partitions

"""Writes a GGUF model of one small layer, with made-up weights and no tokenizer."""

import math
import struct

WIDTH, HIDDEN, VOCABULARY = 32, 64, 64
SETTINGS = {
    "general.architecture": "llama", "tokenizer.ggml.model": "none", "llama.vocab_size": VOCABULARY,
    "llama.context_length": 8192, "llama.embedding_length": WIDTH, "llama.block_count": 1,
    "llama.feed_forward_length": HIDDEN, "llama.attention.head_count": 1,
    "llama.attention.layer_norm_rms_epsilon": 1e-5}
TENSORS = {
    "token_embd": [WIDTH, VOCABULARY], "output_norm": [WIDTH], "output": [WIDTH, VOCABULARY],
    "blk.0.attn_norm": [WIDTH], "blk.0.ffn_norm": [WIDTH], "blk.0.ffn_down": [HIDDEN, WIDTH],
    **{f"blk.0.attn_{name}": [WIDTH, WIDTH] for name in ("q", "k", "v", "output")},
    **{f"blk.0.ffn_{name}": [WIDTH, HIDDEN] for name in ("gate", "up")}}


def text(value):
    return struct.pack("<Q", len(value)) + value.encode()


def typed(value):
    if isinstance(value, str):
        return struct.pack("<I", 8) + text(value)
    return struct.pack("<If", 6, value) if isinstance(value, float) else struct.pack("<II", 4, value)


def write_model(path):
    head = b"GGUF" + struct.pack("<IQQ", 3, len(TENSORS), len(SETTINGS))
    head += b"".join(text(key) + typed(value) for key, value in SETTINGS.items())
    data = b""
    for name, shape in TENSORS.items():
        head += text(f"{name}.weight") + struct.pack(f"<I{len(shape)}QIQ", len(shape), *shape, 0, len(data))
        data += b"".join(struct.pack("<f", math.sin(i) / 10) for i in range(math.prod(shape)))
    path.write_bytes(head + bytes(-len(head) % 32) + data)

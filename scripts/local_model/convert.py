"""Downloads SmolLM2-135M-Instruct and writes it as an 8-bit GGUF file: convert.py OUTPUT."""

import json
import struct
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any, TypeAlias

import gguf
import numpy as np
from huggingface_hub import hf_hub_download

REPOSITORY = "HuggingFaceTB/SmolLM2-135M-Instruct"
Json: TypeAlias = dict[str, Any]


def describe_network(writer: gguf.GGUFWriter, config: Json) -> None:
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(config["num_attention_heads"])
    writer.add_head_count_kv(config["num_key_value_heads"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    writer.add_rope_freq_base(config["rope_theta"])


def describe_tokenizer(writer: gguf.GGUFWriter, config: Json, tokenizer: Json) -> None:
    tokens = [token for token, _ in sorted(tokenizer["model"]["vocab"].items(), key=lambda entry: entry[1])]
    special = {token["content"] for token in tokenizer["added_tokens"] if token["special"]}
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list(tokens)
    writer.add_token_types([gguf.TokenType.CONTROL if token in special else gguf.TokenType.NORMAL for token in tokens])
    writer.add_token_merges(tokenizer["model"]["merges"])
    writer.add_bos_token_id(config["bos_token_id"])
    writer.add_eos_token_id(config["eos_token_id"])
    writer.add_add_bos_token(False)


def read_tensors(path: Path) -> Iterator[tuple[str, np.ndarray]]:
    """NumPy has no bfloat16, so the safetensors library cannot load this file without PyTorch."""
    with path.open("rb") as file:
        (header_size,) = struct.unpack("<Q", file.read(8))
        header = json.loads(file.read(header_size))
        header.pop("__metadata__", None)
        for name, entry in header.items():
            if entry["dtype"] != "BF16":
                sys.exit(f"{name} is {entry['dtype']}, and only BF16 can be converted")
            start, end = entry["data_offsets"]
            file.seek(8 + header_size + start)
            raw = np.frombuffer(file.read(end - start), np.uint8)
            yield name, gguf.dequantize(raw, gguf.GGMLQuantizationType.BF16).reshape(entry["shape"])


def interleave_rotary_rows(weights: np.ndarray, head_size: int) -> np.ndarray:
    """Transformers rotates row i of a head with row i + head_size / 2; llama.cpp rotates neighbours."""
    half = head_size // 2
    heads = range(0, len(weights), head_size)
    return weights[[head + row + offset for head in heads for row in range(half) for offset in (0, half)]]


def add_tensors(writer: gguf.GGUFWriter, config: Json, path: Path) -> None:
    renaming = gguf.TensorNameMap(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    for original, weights in read_tensors(path):
        name = renaming.get_name(original, try_suffixes=[".weight"])
        if name.endswith(("attn_q.weight", "attn_k.weight")):
            weights = interleave_rotary_rows(weights, config["hidden_size"] // config["num_attention_heads"])
        kind = gguf.GGMLQuantizationType.Q8_0 if weights.ndim == 2 else gguf.GGMLQuantizationType.F32
        writer.add_tensor(name, gguf.quantize(weights, kind), raw_dtype=kind)


def convert(output: Path, scratch: Path) -> None:
    def download(name: str) -> Path:
        return Path(hf_hub_download(REPOSITORY, name, local_dir=scratch))

    config = json.loads(download("config.json").read_bytes())
    draft = scratch / output.name
    writer = gguf.GGUFWriter(draft, arch="llama")
    describe_network(writer, config)
    describe_tokenizer(writer, config, json.loads(download("tokenizer.json").read_bytes()))
    add_tensors(writer, config, download("model.safetensors"))
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()
    draft.rename(output)


if __name__ == "__main__":
    destination = Path(sys.argv[1])
    with tempfile.TemporaryDirectory(dir=destination.parent) as folder:
        convert(destination, Path(folder))

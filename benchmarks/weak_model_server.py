"""Serves SmolLM2-135M-Instruct, in 8 bits on one thread, as an OpenAI-compatible endpoint.

A script for an environment of its own, with ctranslate2, huggingface_hub and tokenizers<1, and no
torch: `python benchmarks/weak_model_server.py PORT`. Asked for a schema, it writes the reply's
first and last characters, as a grammar would, and the model is free to get the rest wrong.
"""

import json
import sys
import tempfile
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import ctranslate2
import numpy as np
from ctranslate2 import specs
from huggingface_hub import snapshot_download
from tokenizers import Tokenizer

NAME = "HuggingFaceTB/SmolLM2-135M-Instruct"
START, END = "<|im_start|>", "<|im_end|>"
MOST_TOKENS = 120
# By a field of the schema. Left to itself the model writes no usable plan, and so never acts.
FRAMES = {
    "goals": ('{"goals": [{"text": "', "]}"),
    "actions": ('{"actions": [{"do": "', "]}"),
    "status": ('{"status": "', ""),
    "instead": ('{"instead": "', ""),
}


def weights_in(path):
    data = path.read_bytes()
    start = 8 + int.from_bytes(data[:8], "little")
    for name, entry in json.loads(data[8:start]).items():
        if name != "__metadata__":
            assert entry["dtype"] == "BF16"
            first, last = entry["data_offsets"]
            halves = np.frombuffer(data[start + first : start + last], "<u2")
            values = (halves.astype("<u4") << 16).view("<f4").reshape(entry["shape"])
            yield name.removeprefix("model.").removesuffix(".weight"), values


def words_of(source):
    numbers = json.loads((source / "vocab.json").read_bytes())
    return sorted(numbers, key=numbers.get)


def convert(source, folder):
    """What CTranslate2's own converter does for a Llama, which it needs torch for."""
    config = json.loads((source / "config.json").read_bytes())
    weights = dict(weights_in(source / "model.safetensors"))
    spec = specs.TransformerDecoderModelSpec.from_config(
        config["num_hidden_layers"],
        config["num_attention_heads"],
        activation=specs.Activation.SWISH,
        ffn_glu=True,
        rms_norm=True,
        rotary_dim=0,
        rotary_interleave=False,
        rotary_base=config["rope_theta"],
        num_heads_kv=config["num_key_value_heads"],
    )
    decoder = spec.decoder
    decoder.scale_embeddings = False
    decoder.embeddings.weight = decoder.projection.weight = weights["embed_tokens"]
    decoder.layer_norm.gamma = weights["norm"]
    for number, layer in enumerate(decoder.layer):
        attention, ffn, own = layer.self_attention, layer.ffn, f"layers.{number}"
        attention.layer_norm.gamma = weights[f"{own}.input_layernorm"]
        *into, out = (weights[f"{own}.self_attn.{part}_proj"] for part in "qkvo")
        attention.linear[0].weight, attention.linear[1].weight = np.concatenate(into), out
        ffn.layer_norm.gamma = weights[f"{own}.post_attention_layernorm"]
        ffn.linear_0.weight, ffn.linear_0_noact.weight, ffn.linear_1.weight = (
            weights[f"{own}.mlp.{part}_proj"] for part in ("gate", "up", "down")
        )
    spec.register_vocabulary(words_of(source))
    spec.config.bos_token, spec.config.eos_token, spec.config.unk_token = START, END, END
    spec.config.layer_norm_epsilon = config["rms_norm_eps"]
    spec.validate()
    spec.optimize(quantization="int8")
    spec.save(folder)


def complete(request, tokenizer, words, generator):
    turns = [f"{START}{each['role']}\n{each['content']}{END}\n" for each in request["messages"]]
    schema = request.get("response_format", {}).get("json_schema", {}).get("schema", {})
    frames = (FRAMES[name] for name in schema.get("properties", ()) if name in FRAMES)
    opening, closing = next(frames, ("", ""))
    # The first turn is the same from call to call, so its state is kept.
    parts = turns[0], f"{''.join(turns[1:])}{START}assistant\n{opening}"
    kept, rest = ([words[number] for number in tokenizer.encode(part).ids] for part in parts)
    steps = generator.generate_tokens(
        rest, static_prompt=kept, max_length=MOST_TOKENS, sampling_topk=8, sampling_temperature=0.5
    )
    said, text = [], opening
    for step in steps:
        said.append(step.token_id)
        text = opening + tokenizer.decode(said)
        if opening and "}" in text:
            text = text[: text.index("}") + 1] + closing
            steps.close()
    choice = {
        "message": {"role": "assistant", "content": text},
        "finish_reason": "length" if len(said) >= MOST_TOKENS else "stop",
    }
    usage = {"prompt_tokens": len(kept) + len(rest), "completion_tokens": len(said)}
    return {"model": NAME, "choices": [choice], "usage": usage}


def main():
    source = Path(snapshot_download(NAME, allow_patterns=["*.json", "model.safetensors"]))
    tokenizer = Tokenizer.from_file(str(source / "tokenizer.json"))
    words = words_of(source)
    with tempfile.TemporaryDirectory() as folder:
        convert(source, folder)
        ctranslate2.set_random_seed(1)
        generator = ctranslate2.Generator(folder, intra_threads=1)

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            body = json.dumps(complete(request, tokenizer, words, generator)).encode()
            self.send_response(200)
            self.send_header("Content-Type", "application/json")
            self.end_headers()
            self.wfile.write(body)

    server = HTTPServer(("127.0.0.1", int(sys.argv[1])), Handler)
    print(f"http://127.0.0.1:{server.server_port}/v1", flush=True)
    server.serve_forever()


if __name__ == "__main__":
    main()

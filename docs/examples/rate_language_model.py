"""Rate any function from a prompt to a reply, such as a language model, in 100 duels.

python docs/examples/rate_language_model.py --function my_module:reply
python docs/examples/rate_language_model.py --model HuggingFaceTB/SmolLM2-135M-Instruct  # needs transformers
"""

import argparse
import functools
import pkgutil
import sys

import spin_env

REQUEST = "Choose your move. The last line of your reply must be one legal move's name, and nothing else."


def player(reply):
    """A policy that puts each decision to `reply`. A last line that names no legal move forfeits."""

    def language_model(view):
        legal = view.action_mask.nonzero()[0]
        if len(legal) == 1:
            return legal[0]  # not worth a call
        prompt = f"{spin_env.rules_text(view)}\n\n{view.text()}\n\n{REQUEST}"
        return reply(prompt).strip().rpartition("\n")[2]

    return language_model


def local_model(name, max_new_tokens, dtype=None):
    """An instruction-tuned model from the Hugging Face hub, or from a folder, as such a function."""
    import torch
    from transformers import pipeline

    usual = "auto" if torch.cuda.is_available() else "float32"  # most CPUs are very slow in half precision
    chat = pipeline("text-generation", name, dtype=dtype or usual)

    @functools.cache  # it does not sample, and many games open alike
    def reply(prompt):
        said = chat([{"role": "user", "content": prompt}], max_new_tokens=max_new_tokens, do_sample=False)
        return said[0]["generated_text"][-1]["content"]

    return reply


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    source = parser.add_mutually_exclusive_group(required=True)
    source.add_argument("--function", metavar="MODULE:NAME", help="takes a prompt, and returns the reply")
    source.add_argument("--model", help="its name on the hub, or its folder")
    parser.add_argument("--max-new-tokens", type=int, default=512, help="for --model (default: %(default)s)")
    parser.add_argument("--dtype", help="for --model, such as bfloat16 on a CPU that has it")
    args = parser.parse_args()

    sys.path.append(".")
    if args.model:
        reply = local_model(args.model, args.max_new_tokens, args.dtype)
    else:
        reply = pkgutil.resolve_name(args.function)
    rating = spin_env.rate(player(reply), ladder="duel-quick-v0", move_seconds=None)
    print(rating)

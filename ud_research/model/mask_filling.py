"""The likeliest pieces for the masks in a user's text."""

from collections.abc import Callable
from pathlib import Path

import torch
from transformers import AutoModelForMaskedLM, AutoTokenizer

from ud_research.errors import InputError
from ud_research.model.encoder_folder import find_encoder, read_reading
from ud_research.model.encoders import Checkpoint, instantiate, longest_input, quiet_transformers, read_config
from ud_research.tokenization.plain_forms import plain_form

MASK = "[MASK]"


def mask_filler(encoder: Path | str) -> Callable[[str, int], list[list[tuple[str, float]]]]:
    """A function that gives the likeliest pieces for each mask of a text."""
    quiet_transformers()
    asked, encoder = encoder, find_encoder(encoder)
    if (Path(encoder) / "model.json").is_file():
        raise InputError(
            f"{asked} is a parser, which has no layer that fills masks. Give its run, or that run's encoder/ folder, "
            "which `hf upload USER/REPO RUN/encoder` puts on the hub."
        )
    character_map = str.maketrans(dict(read_reading(Path(encoder)).character_map))
    config = read_config(encoder)
    model = instantiate(AutoModelForMaskedLM, Checkpoint(config, encoder), with_head=True).eval()
    tokenizer = AutoTokenizer.from_pretrained(encoder, trust_remote_code=False)

    @torch.inference_mode()
    def fill(text: str, top: int) -> list[list[tuple[str, float]]]:
        if MASK not in text:
            raise InputError(f"The text has no {MASK} to fill.")
        ids = torch.tensor(
            tokenizer(
                tokenizer.mask_token.join(
                    "".join(map(plain_form, x)).translate(character_map) for x in text.split(MASK)
                )
            )["input_ids"]
        )
        if len(ids) > longest_input(config):
            raise InputError(f"The text has {len(ids)} pieces, and this encoder reads {longest_input(config)}.")
        shares = model(input_ids=ids[None]).logits[0, ids == tokenizer.mask_token_id].softmax(-1)
        best = shares.topk(min(top, config.vocab_size))
        return [
            [(tokenizer.decode([piece]).strip(), share) for piece, share in zip(pieces, own, strict=True)]
            for pieces, own in zip(best.indices.tolist(), best.values.tolist(), strict=True)
        ]

    return fill

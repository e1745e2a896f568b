"""A pretrained transformer, fine-tuned on every head at once, on a GPU where there is one."""

import logging
import time
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import torch
from numpy.typing import NDArray
from torch.nn import functional
from transformers import AutoModel, AutoTokenizer, get_linear_schedule_with_warmup

from reviewpulse.models.distil.corpus import EXCLUSIVE_HEADS, HEADS, Recipe, known_labels

log = logging.getLogger(__name__)

DEVICE = torch.accelerator.current_accelerator(check_available=True) or torch.device("cpu")
# On a processor without it, bfloat16 is much slower than float32.
HAS_BFLOAT16 = DEVICE.type != "cpu" or bool(torch.cpu.get_capabilities().get("avx512_bf16"))
MAX_TOKENS = 160
LAYER_DECAY = 0.95  # each layer learns more slowly than the one above it
HEAD_LEARNING_RATE = 3e-4
LOSS_WEIGHTS = {"polarity": 1.5, "sentiment": 0.5, "issue": 1.0, "mentions": 0.3}
CHECKPOINT_SECONDS = 600


class Network(torch.nn.Module):  # type: ignore[misc]
    def __init__(self, pretrained: str) -> None:
        super().__init__()
        self.encoder = AutoModel.from_pretrained(pretrained, add_pooling_layer=False, attn_implementation="eager")
        self.encoder.embeddings.requires_grad_(False)
        self.heads = torch.nn.Linear(self.encoder.config.hidden_size, sum(HEADS.values()))

    def forward(self, ids: Any, mask: Any) -> Any:
        with torch.autocast(DEVICE.type, torch.bfloat16, enabled=HAS_BFLOAT16):
            states = self.encoder(input_ids=ids, attention_mask=mask).last_hidden_state
        return self.heads((states.float() * mask[..., None]).sum(1) / mask.sum(1, keepdim=True))


class TransformerTeacher:
    def __init__(self, recipe: Recipe, seed: int) -> None:
        torch.manual_seed(seed)
        self.recipe, self.seed = recipe, seed
        self.tokenizer = AutoTokenizer.from_pretrained(recipe.pretrained)
        self.network = Network(recipe.pretrained).to(DEVICE)

    def learn(self, rows: pd.DataFrame, passes: NDArray[np.float64], checkpoint: Path) -> None:
        """Sees each row as often as `passes` says, on average. It carries on from the checkpoint, if there is one."""
        random = np.random.default_rng(self.seed)
        shown = random.permutation(np.repeat(np.arange(len(rows)), (passes + random.random(len(rows))).astype(int)))
        tokens, labels = self._tokens(rows.text.iloc[shown].tolist()), known_labels(rows.iloc[shown])
        batches = _batches(tokens, self.recipe.batch_tokens)
        optimizer = torch.optim.AdamW(self._parameter_groups(), fused=True)
        rates = get_linear_schedule_with_warmup(optimizer, len(batches) // 15, len(batches))
        parts = {"network": self.network, "optimizer": optimizer, "rates": rates}
        if checkpoint.exists():
            for name, state in torch.load(checkpoint, DEVICE, weights_only=True).items():
                parts[name].load_state_dict(state)
        self.network.train()
        saved = time.monotonic()
        for batch in random.permutation(len(batches))[rates.last_epoch :]:
            places = batches[batch]
            logits = self._logits(tokens, places).split(list(HEADS.values()), dim=1)
            loss: Any = sum(_loss(head, part, labels[head][places]) for head, part in zip(HEADS, logits, strict=True))
            loss.backward()
            torch.nn.utils.clip_grad_norm_(self.network.parameters(), 1.0)
            optimizer.step()
            rates.step()
            optimizer.zero_grad()
            if rates.last_epoch % 100 == 0:
                log.info("step %d of %d: loss %.3f", rates.last_epoch, len(batches), loss.item() / len(places))
            if time.monotonic() - saved > CHECKPOINT_SECONDS or rates.last_epoch == len(batches):
                torch.save({name: part.state_dict() for name, part in parts.items()}, checkpoint.with_suffix(".new"))
                checkpoint.with_suffix(".new").replace(checkpoint)
                saved = time.monotonic()

    def read(self, texts: list[str]) -> NDArray[np.float32]:
        """The logits of all heads, side by side."""
        tokens = self._tokens(texts)
        batches = _batches(tokens, 4 * self.recipe.batch_tokens)
        self.network.eval()
        with torch.inference_mode():
            logits = torch.cat([self._logits(tokens, places) for places in batches]).cpu().numpy()
        return np.asarray(logits[np.concatenate(batches).argsort()])

    def _tokens(self, texts: list[str]) -> Sequence[list[int]]:
        return list(self.tokenizer(texts, truncation=True, max_length=MAX_TOKENS)["input_ids"])

    def _logits(self, tokens: Sequence[list[int]], places: NDArray[np.intp]) -> Any:
        lengths = np.array([len(tokens[place]) for place in places])
        mask = np.arange(lengths.max()) < lengths[:, None]
        ids = np.full(mask.shape, self.tokenizer.pad_token_id)
        ids[mask] = np.concatenate([tokens[place] for place in places])
        return self.network(torch.from_numpy(ids).to(DEVICE), torch.from_numpy(mask).to(DEVICE).long())

    def _parameter_groups(self) -> list[dict[str, Any]]:
        layers = [
            {"params": layer.parameters(), "lr": self.recipe.learning_rate * LAYER_DECAY**depth}
            for depth, layer in enumerate(self.network.encoder.encoder.layer[::-1])
        ]
        return [*layers, {"params": self.network.heads.parameters(), "lr": HEAD_LEARNING_RATE}]


def _batches(tokens: Sequence[list[int]], size: int) -> list[NDArray[np.intp]]:
    """The places of texts of about one length, with about this many tokens in all."""
    lengths = np.array([len(ids) for ids in tokens])
    order = np.argsort(lengths, kind="stable")
    return np.split(order, np.flatnonzero(np.diff(np.cumsum(lengths[order]) // size)) + 1)


def _loss(head: str, logits: Any, labels: NDArray[np.float32]) -> Any:
    """Summed over the rows that have this label."""
    known = torch.from_numpy(~np.isnan(labels[:, :1])).to(DEVICE)
    measure = functional.cross_entropy if head in EXCLUSIVE_HEADS else functional.binary_cross_entropy_with_logits
    losses = measure(logits, torch.from_numpy(np.nan_to_num(labels)).to(DEVICE), reduction="none")
    return LOSS_WEIGHTS[head] * (losses.reshape(len(labels), -1) * known).sum()

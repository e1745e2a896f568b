"""A pretrained transformer, fine-tuned on every head at once, in rounds that each end in a checkpoint."""

import logging
import warnings
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import pandas as pd
import torch
from numpy.typing import NDArray
from onnxruntime.quantization import quantize_dynamic
from torch.nn import functional
from transformers import AutoModel, AutoTokenizer

from reviewpulse.models.distil.corpus import EXCLUSIVE_HEADS, HEADS, Recipe, known_labels
from reviewpulse.models.runtime import open_session

log = logging.getLogger(__name__)

MAX_TOKENS = 80
BATCH_TOKENS = 640
ROWS_A_ROUND = 4200
HEAD_LEARNING_RATE = 1e-3
LOSS_WEIGHTS = {"polarity": 1.5, "sentiment": 0.5, "issue": 1.0, "mentions": 0.3}
HAS_BFLOAT16 = bool(torch.cpu.get_capabilities().get("avx512_bf16"))  # nearly three times as fast; else much slower


class Network(torch.nn.Module):  # type: ignore[misc]
    def __init__(self, recipe: Recipe) -> None:
        super().__init__()
        self.encoder = AutoModel.from_pretrained(
            recipe.pretrained, add_pooling_layer=False, attn_implementation="eager"
        )
        self.encoder.embeddings.requires_grad_(False)
        self.encoder.encoder.layer[: recipe.frozen_layers].requires_grad_(False)
        self.heads = torch.nn.Linear(self.encoder.config.hidden_size, sum(HEADS.values()))
        self.eval()  # Dropout is slow on a CPU, and a row is seen too few times to need it.

    def forward(self, ids: Any, mask: Any) -> Any:
        states = self.encoder(input_ids=ids, attention_mask=mask).last_hidden_state
        return self.heads((states * mask[..., None]).sum(1) / mask.sum(1, keepdim=True))


class TransformerTeacher:
    def __init__(self, recipe: Recipe, checkpoint: Path) -> None:
        torch.manual_seed(0)
        self.recipe, self.checkpoint = recipe, checkpoint
        self.tokenizer = AutoTokenizer.from_pretrained(recipe.pretrained)
        self.network = Network(recipe)
        self.learnt = {name: weight for name, weight in self.network.named_parameters() if weight.requires_grad}
        body = [weight for name, weight in self.learnt.items() if name.startswith("encoder")]
        self.optimizer = torch.optim.AdamW([{"params": body}, {"params": self.network.heads.parameters()}], fused=True)
        self.rounds_done = 0
        self.seen: dict[str, int] = {}
        if checkpoint.exists():
            state = torch.load(checkpoint, weights_only=True)
            self.network.load_state_dict(state["weights"], strict=False)
            self.optimizer.load_state_dict(state["optimizer"])
            self.rounds_done, self.seen = state["rounds"], state["seen"]

    def train_round(self, rows: pd.DataFrame, passes: pd.Series[float]) -> None:
        """Learns from the rows that are furthest behind their wanted number of passes."""
        random = np.random.default_rng(self.rounds_done)
        due = passes * (self.rounds_done + 1) / self.recipe.rounds
        behind = due - pd.Series(self.seen, dtype=float).reindex(rows.index, fill_value=0) + random.random(len(rows))
        rows = rows.loc[behind.nlargest(ROWS_A_ROUND).index]
        labels = known_labels(rows)
        batches = self.batches(rows.text.tolist(), BATCH_TOKENS)
        losses = []
        for step, batch in enumerate(random.permutation(len(batches))):
            places, ids, mask = batches[batch]
            self._set_learning_rate((self.rounds_done + step / len(batches)) / self.recipe.rounds)
            with torch.autocast("cpu", enabled=HAS_BFLOAT16):
                joined = self.network(torch.from_numpy(ids), torch.from_numpy(mask))
            logits = joined.float().split(list(HEADS.values()), dim=1)
            loss: Any = sum(_loss(head, part, labels[head][places]) for head, part in zip(HEADS, logits, strict=True))
            loss.backward()
            torch.nn.utils.clip_grad_norm_(self.learnt.values(), 100.0)
            self.optimizer.step()
            self.optimizer.zero_grad()
            losses.append(loss.item())
        self.rounds_done += 1
        self.seen |= {key: self.seen.get(key, 0) + 1 for key in rows.index}
        self._save()
        log.info("%s: round %d, loss %.3f", self.recipe.pretrained, self.rounds_done, sum(losses) / len(rows))

    def reader(self) -> Callable[[list[str]], NDArray[np.float32]]:
        """From texts to the logits of all heads, in 8-bit ONNX, which is nearly twice as fast as PyTorch."""
        _, ids, mask = self.batches(["a short text", "and one that is longer"], BATCH_TOKENS)[0]
        with TemporaryDirectory() as folder, warnings.catch_warnings(action="ignore"):
            exact, small = Path(folder, "exact.onnx"), Path(folder, "small.onnx")
            example, axes = (torch.from_numpy(ids), torch.from_numpy(mask)), {"ids": [0, 1], "mask": [0, 1]}
            torch.onnx.export(self.network, example, exact, input_names=list(axes), dynamic_axes=axes, dynamo=False)
            quantize_dynamic(exact, small, per_channel=True, reduce_range=True, op_types_to_quantize=["MatMul"])
            session = open_session(small)

        def read(texts: list[str]) -> NDArray[np.float32]:
            logits = np.empty((len(texts), sum(HEADS.values())), np.float32)
            for places, ids, mask in self.batches(texts, BATCH_TOKENS):
                logits[places] = session.run(None, {"ids": ids, "mask": mask})[0]
            return logits

        return read

    def batches(self, texts: list[str], tokens: int) -> list[tuple[NDArray[Any], NDArray[Any], NDArray[Any]]]:
        """The places, token ids and mask of each batch of texts of about one length."""
        encoded = self.tokenizer(texts, truncation=True, max_length=MAX_TOKENS)["input_ids"]
        lengths = np.array([len(ids) for ids in encoded])
        order = np.argsort(lengths, kind="stable")
        batches = []
        for places in np.split(order, np.flatnonzero(np.diff(np.cumsum(lengths[order]) // tokens)) + 1):
            mask = np.arange(lengths[places].max()) < lengths[places, None]
            ids = np.full(mask.shape, self.tokenizer.pad_token_id)
            ids[mask] = np.concatenate([encoded[place] for place in places])
            batches.append((places, ids, mask.astype(np.int64)))
        return batches

    def _set_learning_rate(self, progress: float) -> None:
        share = min(progress / 0.04 + 0.01, 1, (1 - progress) / 0.7)
        for group, rate in zip(
            self.optimizer.param_groups, (self.recipe.learning_rate, HEAD_LEARNING_RATE), strict=True
        ):
            group["lr"] = rate * share

    def _save(self) -> None:
        self.checkpoint.parent.mkdir(parents=True, exist_ok=True)
        partial = self.checkpoint.with_suffix(".partial")
        optimizer = self.optimizer.state_dict()
        torch.save(
            {"weights": self.learnt, "optimizer": optimizer, "rounds": self.rounds_done, "seen": self.seen}, partial
        )
        partial.replace(self.checkpoint)


def _loss(head: str, logits: Any, labels: NDArray[np.float32]) -> Any:
    known = ~np.isnan(labels[:, 0])
    measure = functional.cross_entropy if head in EXCLUSIVE_HEADS else functional.binary_cross_entropy_with_logits
    return LOSS_WEIGHTS[head] * measure(logits[known], torch.from_numpy(labels[known]), reduction="sum")

"""Fine-tunes BERT or RoBERTa with PyTorch, on a GPU where there is one. They are compared, never saved."""

import logging
from collections import defaultdict
from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np
import torch
import transformers
from numpy.typing import NDArray
from tqdm import tqdm

from reviewpulse.errors import UserError
from reviewpulse.models.training.recipe import Recipe
from reviewpulse.models.training.rows import Rows
from reviewpulse.models.training.splits import resampled, row_weights
from reviewpulse.models.training.trained import Trained

log = logging.getLogger(__name__)

DEVICE = torch.accelerator.current_accelerator(check_available=True) or "cpu"
HEAD_RATE = 1e-3  # the head starts from nothing


def train(recipe: Recipe, rows: Rows, validation: Rows, seed: int) -> Trained:
    torch.manual_seed(seed)
    classes = rows.classes
    try:
        tokenizer = transformers.AutoTokenizer.from_pretrained(recipe.design)
        model = transformers.AutoModelForSequenceClassification.from_pretrained(recipe.design, num_labels=len(classes))
    except OSError as error:
        raise UserError(f"cannot load {recipe.design}: {error}") from None
    encode = partial(tokenizer, truncation=True, max_length=recipe.length, padding=True, return_tensors="pt")
    probabilities = partial(_probabilities, model.to(DEVICE), encode)
    rows = rows.take(resampled(rows, recipe.balance, seed))
    targets = torch.tensor([classes.index(label) for label in rows.labels], device=DEVICE)
    weights = torch.tensor(row_weights(rows, recipe.balance), dtype=torch.float32, device=DEVICE)
    batches = _batches(rows.texts, recipe.batch_size)
    optimizer = torch.optim.AdamW(_parameter_groups(recipe, model), fused=True)
    steps = len(batches) * recipe.epochs
    rates = transformers.get_linear_schedule_with_warmup(optimizer, steps // 10, steps)
    history, best = defaultdict(list), {}
    for epoch in range(recipe.epochs):
        model.train()
        loss = hits = 0.0
        for place in tqdm(torch.randperm(len(batches)).tolist(), f"epoch {epoch + 1}", leave=False, disable=None):
            batch = batches[place]
            logits = model(**encode([rows.texts[row] for row in batch]).to(DEVICE)).logits
            losses = torch.nn.functional.cross_entropy(logits, targets[batch], reduction="none") * weights[batch]
            losses.mean().backward()
            torch.nn.utils.clip_grad_norm_(model.parameters(), 1.0)
            optimizer.step()
            rates.step()
            optimizer.zero_grad()
            loss, hits = loss + losses.sum().item(), hits + (logits.argmax(1) == targets[batch]).sum().item()
        measures = {"loss": loss / len(rows), "accuracy": hits / len(rows)}
        for name, value in (measures | _validated(probabilities(validation.texts), validation, classes)).items():
            history[name].append(value)
        log.info(f"epoch {epoch + 1}: validation accuracy {history['val_accuracy'][-1]:.3f}")
        if np.argmin(history["val_loss"]) == epoch:
            best = {name: weight.detach().clone() for name, weight in model.named_parameters() if weight.requires_grad}
    model.load_state_dict(best, strict=False)
    return Trained(classes, probabilities, model.get_memory_footprint(), model.num_parameters(), dict(history))


def _parameter_groups(recipe: Recipe, model: Any) -> list[dict[str, Any]]:
    """Each layer learns more slowly than the one above it. Frozen layers take the embeddings with them."""
    stack = [model.base_model.embeddings, *model.base_model.encoder.layer]
    frozen, decay = recipe.parameters["frozen_layers"], recipe.parameters["layer_decay"]
    for layer in stack[: frozen + 1] if frozen else []:
        layer.requires_grad_(False)
    rates = {
        weight: recipe.learning_rate * decay**depth
        for depth, layer in enumerate(stack[::-1])
        for weight in layer.parameters()
    }
    return [
        {"params": [weight], "lr": rates.get(weight, HEAD_RATE)}
        for weight in model.parameters()
        if weight.requires_grad
    ]


def _batches(texts: Sequence[str], size: int) -> list[list[int]]:
    """Texts of about one length, so that little is padding."""
    order = sorted(range(len(texts)), key=lambda row: len(texts[row]))
    return [order[start : start + size] for start in range(0, len(order), size)]


def _probabilities(model: Any, encode: Any, texts: Sequence[str]) -> NDArray[Any]:
    model.eval()
    result = np.empty((len(texts), model.config.num_labels))
    with torch.no_grad():
        for batch in _batches(texts, 16):
            result[batch] = model(**encode([texts[row] for row in batch]).to(DEVICE)).logits.softmax(1).cpu().numpy()
    return result


def _validated(probabilities: NDArray[Any], rows: Rows, classes: list[str]) -> dict[str, float]:
    truth = np.array([classes.index(label) for label in rows.labels])
    return {
        "val_loss": float(-np.log(probabilities[np.arange(len(truth)), truth]).mean()),
        "val_accuracy": float((probabilities.argmax(axis=1) == truth).mean()),
    }

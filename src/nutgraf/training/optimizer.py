"""The optimizers and schedules of both papers."""

import torch

from nutgraf.training.config import TrainingSettings
from nutgraf.training.learner import Learner

_USUAL_RATES = {"adam": 1e-3, "adadelta": 1.0}
_FINE_TUNING_RATE = 3e-5


def create_optimizer(learner: Learner, settings: TrainingSettings) -> torch.optim.Optimizer:
    """Pretrained parameters are a group with a rate and a warm-up of their own."""
    pretrained = set(learner.network.pretrained_parameters())
    trained = [parameter for parameter in learner.parameters() if parameter.requires_grad]
    rate = (
        _USUAL_RATES[settings.optimizer]
        if settings.learning_rate is None
        else settings.learning_rate
    )
    own_rate, own_warmup = settings.pretrained_learning_rate, settings.pretrained_warmup
    if own_rate is None:
        own_rate = rate * _FINE_TUNING_RATE / _USUAL_RATES["adam"]
    groups = [
        {
            "params": [p for p in trained if p not in pretrained],
            "rate": rate,
            "warmup": settings.warmup,
            "is_fresh": True,
        },
        {
            "params": [p for p in trained if p in pretrained],
            "rate": own_rate,
            "warmup": settings.warmup if own_warmup is None else own_warmup,
            "is_fresh": False,
        },
    ]
    groups = [group for group in groups if group["params"]]
    if settings.optimizer == "adadelta":
        return torch.optim.Adadelta(groups, rho=0.95, eps=1e-6)
    return torch.optim.Adam(groups, fused=True)


def scheduled_rate(rate: float, warmup: int, step: int, schedule: str) -> float:
    """Steps count from 1. "inverse_sqrt" is rate * min(step ** -0.5, step * warmup ** -1.5)."""
    rising = min(1.0, step / warmup) if warmup else 1.0
    return rate * rising * (max(step, warmup) ** -0.5 if schedule == "inverse_sqrt" else 1.0)


def take_step(optimizer: torch.optim.Optimizer, settings: TrainingSettings, step: int) -> None:
    groups = optimizer.param_groups
    for group in groups:
        group["lr"] = scheduled_rate(group["rate"], group["warmup"], step, settings.schedule)
    if settings.clip_norm:
        torch.nn.utils.clip_grad_norm_(
            [p for group in groups for p in group["params"]], settings.clip_norm
        )
    optimizer.step()
    optimizer.zero_grad()
    if settings.max_row_norm:
        with torch.no_grad():
            for parameter in (p for group in groups if group["is_fresh"] for p in group["params"]):
                if parameter.dim() > 1:
                    parameter.renorm_(2, 0, settings.max_row_norm)

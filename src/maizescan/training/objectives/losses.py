"""The losses, one value per photo."""

import torch
from torch import Tensor
from torch.nn.functional import softplus

CONDITION_WEIGHT = 0.5  # beside the label's


def label_loss(logits: Tensor, right: Tensor, smoothing: float = 0) -> Tensor:
    """Cross-entropy against the summed probability of the right answers; 0 for an unlabelled photo."""
    labelled = right.any(1)
    log_probabilities = logits.log_softmax(1)
    log_right = log_probabilities.masked_fill(~right & labelled[:, None], -torch.inf).logsumexp(1)
    return -((1 - smoothing) * log_right + smoothing * log_probabilities.mean(1)) * labelled


def distillation_loss(logits: Tensor, teacher_logits: Tensor, temperature: float) -> Tensor:
    """KL divergence between softened outputs, times T² so that its gradient keeps its size."""
    student, teacher = ((scores / temperature).log_softmax(1) for scores in (logits, teacher_logits))
    divergence = torch.nn.functional.kl_div(student, teacher, reduction="none", log_target=True)
    return divergence.sum(1) * temperature**2


def condition_loss(logits: Tensor, present: Tensor, absent: Tensor) -> Tensor:
    """Each label on its own, wherever it is known to be on the leaf or known not to be. Both may be shares."""
    return CONDITION_WEIGHT * (softplus(-logits) * present + softplus(logits) * absent).sum(1)


def flaw_loss(logits: Tensor, flaws: Tensor) -> Tensor:
    """`flaws` holds the position of each view's flaw, if it has one."""
    has_flaw = flaws[:, None] == torch.arange(logits.shape[1], device=logits.device)
    return softplus(torch.where(has_flaw, -logits, logits)).sum(1)

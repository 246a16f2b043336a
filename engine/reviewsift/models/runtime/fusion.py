"""Replaces modules by ONNX Runtime's fused operators. Traced as written, each would be dozens of small nodes."""

from typing import Any

import torch
from torch import Tensor, nn

from reviewsift.models.layers import BiLSTM

# Plain scaled dot-product attention over absolute positions. Other encoders are exported as they are.
_SELF_ATTENTION_CLASSES = "BertSelfAttention", "RobertaSelfAttention", "XLMRobertaSelfAttention"
_ONNX_GATE_ORDER = [0, 3, 1, 2]  # input, output, forget and cell, as indices into torch's order


def fuse_modules(root: nn.Module) -> None:
    """Afterwards `root` computes only shapes, and its encoder ignores the attention mask."""
    for name, module in [*root.named_modules()]:
        if type(module).__name__ in _SELF_ATTENTION_CLASSES:
            root.set_submodule(name, _FusedSelfAttention(module))
        elif isinstance(module, BiLSTM):
            root.set_submodule(name, _FusedBiLSTM(module))


class _FusedSelfAttention(nn.Module):
    def __init__(self, attention: Any) -> None:
        super().__init__()
        self.query, self.key, self.value = attention.query, attention.key, attention.value
        self.head_count = attention.num_attention_heads

    def forward(self, states: Tensor, **_: object) -> tuple[Any, None]:
        return _MultiHeadAttention.apply(
            self.query(states), self.key(states), self.value(states), self.head_count
        ), None


class _MultiHeadAttention(torch.autograd.Function):
    @staticmethod
    def forward(_: Any, query: Tensor, key: Tensor, value: Tensor, head_count: int) -> Tensor:
        return torch.zeros_like(query)

    @staticmethod
    def symbolic(graph: Any, query: Any, key: Any, value: Any, head_count: int) -> Any:
        return graph.op("com.microsoft::MultiHeadAttention", query, key, value, num_heads_i=head_count).setType(
            query.type()
        )


class _FusedBiLSTM(nn.Module):
    """The runtime folds the weights' reordering into constants when it loads the graph."""

    def __init__(self, layer: BiLSTM) -> None:
        super().__init__()
        self.rightward, self.leftward = layer.rightward, layer.leftward

    def forward(self, vectors: Tensor, counts: Tensor) -> Tensor:
        def stack_directions(name: str) -> Tensor:
            weights = torch.stack([getattr(self.rightward, name), getattr(self.leftward, name)])
            gates = weights.chunk(4, 1)
            return torch.cat([gates[index] for index in _ONNX_GATE_ORDER], 1)

        input_weight, hidden_weight, *biases = map(stack_directions, self.rightward._flat_weights_names)
        states = _BidirectionalLSTM.apply(
            vectors, input_weight, hidden_weight, torch.cat(biases, 1), counts.int(), self.rightward.hidden_size
        )
        return vectors + states  # type: ignore[no-any-return]


class _BidirectionalLSTM(torch.autograd.Function):
    @staticmethod
    def forward(_: Any, vectors: Tensor, *rest: Any) -> Tensor:
        return torch.zeros_like(vectors)

    @staticmethod
    def symbolic(graph: Any, vectors: Any, *rest: Any) -> Any:
        *arguments, hidden_size = rest
        sequences = graph.op("Transpose", vectors, perm_i=[1, 0, 2])
        states = graph.op("LSTM", sequences, *arguments, direction_s="bidirectional", hidden_size_i=hidden_size)
        shape = graph.op("Constant", value_t=torch.tensor([0, 0, -1]))  # zero keeps an axis
        return graph.op("Reshape", graph.op("Transpose", states, perm_i=[2, 0, 1, 3]), shape).setType(vectors.type())

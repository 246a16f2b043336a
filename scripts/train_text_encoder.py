"""Train the text encoder of problems on the (clause, gist) pairs of a file from build_training_data.py."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch
from build_gist_lexicon import Example, list_examples, read_reviews  # type: ignore[import-not-found]
from safetensors.numpy import save_file
from torch import Tensor, nn
from torch.nn.functional import cross_entropy, normalize

from reviewsift.models.embedding import load_default_embedder
from reviewsift.models.gists import embed_gists
from reviewsift.problems.text_encoder import (
    ATTRIBUTE_INDICES,
    NO_ATTRIBUTE,
    WEIGHTS_PATH,
    WIDTH,
    list_feature_ids,
    list_features,
)
from reviewsift.problems.words import NEGATED, split_words, stem_word

HIDDEN_WIDTH = 384
MIN_WORD_COUNT, MIN_NEGATED_COUNT, MIN_BIGRAM_COUNT = 3, 3, 10
EPOCHS, BATCH_SIZE = 8, 512
FEATURE_RATE, LAYER_RATE = 0.004, 0.004
LOGIT_SCALE, COSINE_WEIGHT = 15, 4
FEATURE_DROPOUT = 0.1
ATTRIBUTE_NOISE = 0.15  # a predicted attribute can be wrong


class Network(nn.Module):
    """The trainable form of `TextEncoder`."""

    def __init__(self, features: Tensor, biases: Tensor) -> None:
        super().__init__()
        self.features, self.biases = nn.Parameter(features), nn.Parameter(biases)
        self.queries = nn.Parameter(torch.zeros(NO_ATTRIBUTE + 1, WIDTH))
        self.shared_query = nn.Parameter(torch.zeros(WIDTH))
        self.attribute = nn.Parameter(torch.zeros(NO_ATTRIBUTE + 1, HIDDEN_WIDTH))
        self.hidden = nn.Linear(2 * WIDTH, HIDDEN_WIDTH, bias=False)
        self.output = nn.Linear(WIDTH + HIDDEN_WIDTH, WIDTH, bias=False)

    def get_queries(self) -> Tensor:
        return 4 * (self.queries + self.shared_query)

    def forward(self, clauses: Sequence[Tensor], sentences: Sequence[Tensor], attributes: Tensor) -> Tensor:
        texts = [*clauses, *sentences]
        ids, rows = torch.cat(texts), torch.arange(len(texts)).repeat_interleave(torch.tensor([*map(len, texts)]))
        ids, inverse = ids.unique(return_inverse=True)
        features = self.features.index_select(0, ids)
        logits = features @ self.get_queries().T + self.biases[ids, None]
        relevance = logits[inverse, attributes.repeat(2)[rows]].sigmoid() * (torch.rand(len(rows)) > FEATURE_DROPOUT)
        offsets = torch.searchsorted(rows, torch.arange(len(texts)))
        pooled = nn.functional.embedding_bag(inverse, features, offsets, mode="sum", per_sample_weights=relevance)
        clause, sentence = normalize(pooled).chunk(2)
        hidden = (self.hidden(torch.cat([clause, sentence], 1)) + self.attribute[attributes]).relu()
        return normalize(clause + self.output(torch.cat([sentence, nn.functional.dropout(hidden, 0.2)], 1)))


def build_vocabulary(texts: Sequence[str], examples: Sequence[Example]) -> dict[str, str]:
    """Map each feature to the phrase whose embedding initializes it. A bigram starts at zero, and has none."""
    spellings: dict[str, Counter[str]] = defaultdict(Counter)
    for word, count in Counter(word for text in texts for word in split_words(text)).items():
        spellings[stem_word(word)][word] += count
    phrases = {stem: words.most_common(1)[0][0] for stem, words in spellings.items()}
    vocabulary = {stem: phrases[stem] for stem, words in spellings.items() if words.total() >= MIN_WORD_COUNT}
    for feature, count in Counter(feature for example in examples for feature in list_features(example.clause)).items():
        stem = feature.removeprefix(NEGATED)
        if " " in feature:
            vocabulary |= {feature: ""} if count >= MIN_BIGRAM_COUNT else {}
        elif count >= MIN_NEGATED_COUNT:
            vocabulary[feature] = ("not " if stem != feature else "") + phrases.get(stem, stem)
    return {"": "", **dict(sorted(vocabulary.items()))}


def train_network(network: Network, examples: Sequence[Example], ids: dict[str, int], targets: Tensor) -> None:
    """`targets` has each example's gist vector. The other gists of a batch are its negatives."""
    clauses, sentences = (
        [torch.tensor(list_feature_ids(example[column], ids), dtype=torch.int64) for example in examples]
        for column in (0, 1)
    )
    attributes = torch.tensor([ATTRIBUTE_INDICES.get(example.attribute, NO_ATTRIBUTE) for example in examples])
    tables = [network.features, network.biases]
    layers = [parameter for parameter in network.parameters() if all(parameter is not table for table in tables)]
    groups: list[dict[str, object]] = [{"params": tables, "eps": 1e-4}, {"params": layers}]
    optimizer = torch.optim.Adam(groups, fused=True)
    step_count = EPOCHS * -(-len(examples) // BATCH_SIZE)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimizer, [FEATURE_RATE, LAYER_RATE], step_count, pct_start=0.1)
    for epoch in range(EPOCHS):
        losses = []
        for batch in torch.randperm(len(examples)).split(BATCH_SIZE):
            own, expected, indices = attributes[batch], targets[batch], batch.tolist()
            is_noisy = (torch.rand(len(batch)) < ATTRIBUTE_NOISE) & (own != NO_ATTRIBUTE)
            noisy = torch.where(is_noisy, own.roll(1), own)
            predicted = network([clauses[i] for i in indices], [sentences[i] for i in indices], noisy)
            similarities = predicted @ expected.T
            soft_labels = (LOGIT_SCALE * expected @ expected.T).softmax(1)
            loss = cross_entropy(LOGIT_SCALE * similarities, soft_labels) - COSINE_WEIGHT * similarities.diag().mean()
            optimizer.zero_grad()
            loss.backward()
            optimizer.step()
            schedule.step()
            losses.append(loss.item())
        print(f"Epoch {epoch + 1}: loss {np.mean(losses):.3f}", flush=True)


def save_weights(network: Network, features: Sequence[str], projection: Tensor, path: Path) -> None:
    scales = (network.features.abs().amax(1) / 127).clamp(min=1e-6)
    tensors: dict[str, Tensor] = {name.removesuffix(".weight"): value for name, value in network.named_parameters()}
    del tensors["shared_query"]
    tensors |= {"queries": network.get_queries(), "scales": scales, "projection": projection}
    arrays = {name: tensor.detach().half().contiguous().numpy() for name, tensor in tensors.items()}
    arrays["features"] = (network.features / scales[:, None]).round().to(torch.int8).numpy()
    save_file(arrays | {"vocabulary": np.frombuffer("\n".join(features).encode(), np.uint8)}, path)


def main() -> None:
    reviews = read_reviews(__doc__)
    examples = list_examples(reviews)
    gists = sorted({example.gist for example in examples})
    examples += (Example(gist, gist, "", gist) for gist in gists)
    vocabulary = build_vocabulary([review["text"] for review in reviews], examples)

    torch.manual_seed(0)
    embed = load_default_embedder("cpu")
    gist_vectors = torch.as_tensor(embed_gists(gists, embed))
    projection = torch.linalg.eigh(gist_vectors.T @ gist_vectors).eigenvectors[:, -WIDTH:].T
    gist_ids = {gist: index for index, gist in enumerate(gists)}
    targets = normalize(gist_vectors @ projection.T)[[gist_ids[example.gist] for example in examples]]

    has_phrase = torch.tensor([*map(bool, vocabulary.values())])
    words = torch.as_tensor(embed_gists([*filter(None, vocabulary.values())], embed)) @ projection.T
    features = torch.zeros(len(vocabulary), WIDTH)
    features[has_phrase] = normalize(words - words.mean(0))
    network = Network(features, torch.full([len(vocabulary)], -1.0))
    train_network(network, examples, {feature: index for index, feature in enumerate(vocabulary)}, targets)
    save_weights(network, [*vocabulary], projection, Path(__file__).parents[1] / WEIGHTS_PATH)


if __name__ == "__main__":
    main()

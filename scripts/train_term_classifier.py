"""Train assets/topics/term_classifier.safetensors: a logistic regression on the embeddings of terms.toml."""

import numpy as np
from safetensors.numpy import save_file
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV, StratifiedKFold

from reviewsift.models.embedding import load_default_embedder
from reviewsift.settings import get_resource_path
from reviewsift.topics.term_classifier import TERM_KINDS, WEIGHTS_PATH, load_labelled_terms


def main() -> None:
    terms = load_labelled_terms()
    vectors, labels = load_default_embedder("cpu")([*terms]), [TERM_KINDS.index(kind) for kind in terms.values()]
    search = GridSearchCV(
        LogisticRegression(max_iter=1000),
        {"alpha": [0.01, 0.03, 0.1, 0.3, 1]},
        scoring=["neg_log_loss", "accuracy"],
        refit="neg_log_loss",
        cv=StratifiedKFold(5, shuffle=True, random_state=0),
    ).fit(vectors, labels)
    weights = {"weight": search.best_estimator_.coef_, "bias": search.best_estimator_.intercept_}
    save_file({k: np.ascontiguousarray(v, np.float32) for k, v in weights.items()}, get_resource_path(WEIGHTS_PATH))
    accuracy = search.cv_results_["mean_test_accuracy"][search.best_index_]
    print(f"{len(terms):,} terms, {search.best_params_}: {accuracy:.1%} accuracy in 5-fold cross-validation")


if __name__ == "__main__":
    main()

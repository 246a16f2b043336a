"""Networks, tokenizers, decoding and embedders."""

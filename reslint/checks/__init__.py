"""The rules: small generators of findings over the model, one file a topic."""

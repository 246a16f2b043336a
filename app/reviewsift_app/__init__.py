"""The dashboard. A page reads its state, calls the `Analysis`, and renders the result."""

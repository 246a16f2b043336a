"""The methods and experiments of the two papers."""

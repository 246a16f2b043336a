"""The training loop, losses, distillation and calibration."""

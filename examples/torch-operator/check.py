"""Compares the operator with PyTorch's own. `cuninja test` runs it."""
import sys

import torch  # first, since the module needs its libraries to be set up

import gate

if not torch.cuda.is_available():
    sys.exit(77)
torch.manual_seed(1)
a, b = torch.randn(2, 1 << 24, device="cuda")
for _ in range(10):
    result = gate.gate(a, b)
torch.testing.assert_close(result, torch.nn.functional.silu(a) * b)
print("gate agrees with torch")

"""Train the network of classifier.c in PyTorch, and save its plain state_dict. Usage: classifier.py FILE.safetensors"""

import math
import sys
from collections import OrderedDict

import torch
from safetensors.torch import save_file
from torch import Tensor, nn

CLASSES, SIDE, BATCH, TRAINING_STEPS = 4, 8, 128, 300


def stripes(count: int) -> tuple[Tensor, Tensor]:
    """Give pictures (B, 1, H, W) and their labels: a wave at label × 45°, with a random phase, under as much noise."""
    labels = torch.randint(CLASSES, (count,))
    angle = labels.view(count, 1, 1, 1) * math.pi / CLASSES
    x = torch.arange(SIDE)
    along = x * angle.cos() + x.view(SIDE, 1) * angle.sin()
    phase = 2 * math.pi * torch.rand(count, 1, 1, 1)
    return (along + phase).sin() + 0.7 * torch.randn_like(along), labels


def network() -> nn.Module:
    """The layers that have weights bear the same names as in C."""
    layers: OrderedDict[str, nn.Module] = OrderedDict(
        conv1=nn.Conv2d(1, 8, 3),
        norm=nn.BatchNorm2d(8),
        relu1=nn.ReLU(),
        conv2=nn.Conv2d(8, 16, 3),
        relu2=nn.ReLU(),
        pool=nn.AvgPool2d(SIDE - 4),
        flatten=nn.Flatten(),
        dropout=nn.Dropout(0.1),
        head=nn.Linear(16, CLASSES),
    )
    return nn.Sequential(layers)


def main() -> None:
    if len(sys.argv) != 2:
        sys.exit("Usage: classifier.py FILE.safetensors")
    torch.manual_seed(0)
    net = network()
    optimiser = torch.optim.AdamW(net.parameters(), lr=0.01, weight_decay=0.01)
    for _ in range(TRAINING_STEPS):
        pictures, labels = stripes(BATCH)
        optimiser.zero_grad()
        torch.autograd.backward(nn.functional.cross_entropy(net(pictures), labels))
        optimiser.step()
    pictures, labels = stripes(2000)
    accuracy = (net.eval()(pictures).argmax(1) == labels).float().mean()
    print(f"Accuracy on new pictures: {100 * accuracy:.1f} %")
    save_file(net.state_dict(), sys.argv[1])


if __name__ == "__main__":
    main()

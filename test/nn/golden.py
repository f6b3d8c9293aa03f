#!/usr/bin/env python3
"""Write golden.safetensors: what PyTorch makes of a WGAN-GP, a symmetric LSTM and a tagger, in f64.

golden.c builds the same networks on libnn and compares. Needs torch and safetensors.
Each group holds its inputs, its weights "before." and "after.", and its losses, all in libnn's layouts.
"""

from collections import OrderedDict
from pathlib import Path

import torch
from safetensors.torch import save_file
from torch import Tensor, nn

CRITIC_UPDATES = 2
LSTM_UPDATES = 2


def adam(net: nn.Module) -> torch.optim.Adam:
    # The large epsilon keeps a step sensitive to the gradient's size, and blind to rounding where the gradient is 0.
    return torch.optim.Adam(net.parameters(), lr=0.01, betas=(0.5, 0.9), eps=1.0)


def descend(optimiser: torch.optim.Optimizer, loss: Tensor) -> None:
    optimiser.zero_grad()
    loss.backward()
    optimiser.step()


def weights(prefix: str, net: nn.Module) -> dict[str, Tensor]:
    found = {}
    for name, layer in net.named_modules():
        if isinstance(layer, nn.LSTMCell):
            weight, bias = torch.cat([layer.weight_ih, layer.weight_hh], 1).T, layer.bias_ih
        elif isinstance(layer, nn.Conv2d | nn.ConvTranspose2d):
            weight, bias = layer.weight.permute(2, 3, 1, 0), layer.bias
        elif isinstance(layer, nn.Linear | nn.InstanceNorm2d):
            weight, bias = layer.weight.t(), layer.bias
        elif isinstance(layer, nn.BatchNorm1d | nn.Embedding):
            found |= {f"{prefix}.{name}.{key}": x.clone() for key, x in layer.state_dict().items() if x.dim() > 0}
            continue
        else:
            continue
        found[f"{prefix}.{name}.weight"] = weight.detach().clone()
        found[f"{prefix}.{name}.bias"] = bias.detach().clone()
    return found


def chain(**layers: nn.Module) -> nn.Module:
    return nn.Sequential(OrderedDict(layers))


def gan_networks() -> nn.ModuleDict:
    generator = chain(
        conv1=nn.ConvTranspose2d(5, 6, 4),
        norm1=nn.InstanceNorm2d(6, affine=True),
        relu=nn.ReLU(),
        conv2=nn.ConvTranspose2d(6, 3, 4, 2, 1),
        tanh=nn.Tanh(),
    )
    critic = chain(
        conv1=nn.Conv2d(3, 5, 4, 2, 1),
        norm1=nn.InstanceNorm2d(5, affine=True),
        leak1=nn.LeakyReLU(0.2),
        conv2=nn.Conv2d(5, 7, 4, 2, 1),
        norm2=nn.InstanceNorm2d(7, affine=True),
        leak2=nn.LeakyReLU(0.2),
        conv3=nn.Conv2d(7, 1, 2),
    )
    return nn.ModuleDict({"generator": generator, "critic": critic})


def wgan_gp() -> dict[str, Tensor]:
    nets = gan_networks().double()
    generator, critic = nets["generator"], nets["critic"]
    real, noise, mix = (torch.rand(4, *shape).double() for shape in ((3, 8, 8), (5, 1, 1), (1, 1, 1)))
    found = {"real": real.permute(0, 2, 3, 1), "noise": noise.permute(0, 2, 3, 1), "mix": mix}
    found |= weights("before", nets)
    losses = []
    critic_adam = adam(critic)
    for _ in range(CRITIC_UPDATES):
        fake = generator(noise).detach()
        mixed = torch.lerp(real, fake, mix).requires_grad_()
        (slope,) = torch.autograd.grad(critic(mixed).sum(), mixed, create_graph=True)
        penalty = (slope.flatten(1).norm(dim=1) - 1).square().mean()
        losses.append(critic(fake).mean() - critic(real).mean() + 10 * penalty)
        descend(critic_adam, losses[-1])
    losses.append(-critic(generator(noise)).mean())
    descend(adam(generator), losses[-1])
    return found | weights("after", nets) | {"losses": torch.stack(losses).detach()}


def symmetric_lstm() -> dict[str, Tensor]:
    hidden, length, batch = 5, 4, 3
    cells = [nn.LSTMCell(2 + 2 * hidden, hidden) for _ in range(2)]
    heads = [nn.Linear(hidden, 2) for _ in range(2)]
    nets = nn.ModuleDict({"cell0": cells[0], "cell1": cells[1], "head0": heads[0], "head1": heads[1]}).double()
    for cell in cells:  # libnn's cell has one bias.
        cell.bias_hh.requires_grad_(False).zero_()
    points = torch.rand(length + 1, batch, 2).double()
    orders = (points, points.flip(0))
    found = {"points": points} | weights("before", nets)
    losses = []
    optimiser = adam(nets)
    for _ in range(LSTM_UPDATES):
        zeros = torch.zeros(batch, hidden).double()
        states = [(zeros, zeros), (zeros, zeros)]
        errors = []
        for t in range(length):
            states = [cells[s](torch.cat([orders[s][t], *states[1 - s]], 1), states[s]) for s in (0, 1)]
            errors += [(heads[s](states[s][0]) - orders[s][t + 1]).square().mean() for s in (0, 1)]
        losses.append(torch.stack(errors).sum())
        descend(optimiser, losses[-1])
    return found | weights("after", nets) | {"losses": torch.stack(losses).detach()}


def tagger() -> dict[str, Tensor]:
    """Two steps of SGD and one of AdamW. The batch norm is used twice in each."""
    net = chain(table=nn.Embedding(7, 4), dense=nn.Linear(4, 3), norm=nn.BatchNorm1d(3)).double()
    ids, classes = torch.randint(7, (2, 6)), torch.randint(3, (6,))
    found = {"ids": ids, "classes": classes} | weights("before", net)
    sgd = torch.optim.SGD(net.parameters(), lr=0.1, momentum=0.9, weight_decay=0.05)
    adamw = torch.optim.AdamW(net.parameters(), lr=0.1, betas=(0.5, 0.9), eps=1.0, weight_decay=0.2)
    losses = []
    for optimiser in (sgd, sgd, adamw):
        losses.append(nn.functional.cross_entropy(net(ids[0]) * net(ids[1]), classes))
        descend(optimiser, losses[-1])
    return found | weights("after", net) | {"losses": torch.stack(losses).detach()}


def main() -> None:
    torch.manual_seed(1)
    groups = {"gan": wgan_gp(), "lstm": symmetric_lstm(), "tagger": tagger()}
    tensors = {f"{group}.{name}": x.float().contiguous() for group in groups for name, x in groups[group].items()}
    save_file(tensors, Path(__file__).with_suffix(".safetensors"), {"torch": str(torch.__version__)})


if __name__ == "__main__":
    main()

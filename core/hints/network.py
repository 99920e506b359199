"""A small U-Net on the first three stages of ResNet-18, which also tells the drawing's scale."""

from collections.abc import Sequence
from dataclasses import dataclass

import torch
from torch import Tensor, nn
from torch.nn import functional

from ..base.classes import CLASSES
from .hints import MAPS

WORKING_SCALE = 36.0  # px/m: a 7 cm partition is still two pixels wide
LARGEST_ZOOM = 4.0  # a coarser picture is read below the working scale, since enlarging it adds nothing
STRIDE = 16
MOST_CONTEXT = 16  # layers, and dilation; more would see past a tile's margin


@dataclass(frozen=True)
class Architecture:
    """What a model file records, so that its weights can be put back."""

    classes: tuple[str, ...] = CLASSES
    maps: tuple[str, ...] = MAPS  # further outputs, each a probability of its own
    dilations: tuple[int, ...] = (2, 4, 1, 3)  # of the context layers
    family: str = "resnet18-unet"

    @classmethod
    def checked(
        cls, classes: Sequence[str], maps: Sequence[str], dilations: Sequence[int], family: str
    ) -> "Architecture":
        """From a file, which may ask for anything."""
        known = family == cls.family and tuple(classes) == CLASSES[: len(classes)] and tuple(maps) == MAPS[: len(maps)]
        if not known or len(dilations) > MOST_CONTEXT or not all(0 < step <= MOST_CONTEXT for step in dilations):
            raise ValueError("unknown architecture")
        return cls(tuple(classes), tuple(maps), tuple(dilations))


def convolution(inputs: int, outputs: int, size: int = 3, stride: int = 1, dilation: int = 1) -> nn.Sequential:
    padding = dilation * (size // 2)
    return nn.Sequential(
        nn.Conv2d(inputs, outputs, size, stride, padding, dilation, bias=False), nn.BatchNorm2d(outputs)
    )


class Residual(nn.Module):
    def __init__(self, inputs: int, outputs: int) -> None:
        super().__init__()
        stride = 1 if inputs == outputs else 2
        self.first = convolution(inputs, outputs, stride=stride)
        self.second = convolution(outputs, outputs)
        self.shortcut = nn.Identity() if stride == 1 else convolution(inputs, outputs, 1, stride)

    def forward(self, x: Tensor) -> Tensor:
        return (self.second(self.first(x).relu_()) + self.shortcut(x)).relu_()


class UpBlock(nn.Module):
    """One decoder step: double the resolution and take in the encoder's detail."""

    def __init__(self, coarse: int, detail: int, outputs: int) -> None:
        super().__init__()
        self.coarse = convolution(coarse, outputs, 1)
        self.detail = convolution(detail, outputs, 1)
        self.blend = convolution(outputs, outputs)

    def forward(self, coarse: Tensor, detail: Tensor) -> Tensor:
        joined = functional.interpolate(self.coarse(coarse), scale_factor=2.0) + self.detail(detail)
        return self.blend(joined.relu_()).relu_()


class HintNetwork(nn.Module):
    def __init__(self, architecture: Architecture) -> None:
        super().__init__()
        self.architecture = architecture
        self.stem = convolution(3, 64, 7, 2)
        self.stages = nn.ModuleList(
            nn.Sequential(Residual(inputs, outputs), Residual(outputs, outputs))
            for inputs, outputs in ((64, 64), (64, 128), (128, 256))
        )
        self.narrow = convolution(256, 128, 1)
        # Whether blank paper is indoors shows only from metres away.
        self.context = nn.ModuleList(convolution(128, 128, dilation=dilation) for dilation in architecture.dilations)
        self.rises = nn.ModuleList([UpBlock(128, 128, 96), UpBlock(96, 64, 64), UpBlock(64, 64, 32)])
        self.classes = nn.Conv2d(32, 4 * len(architecture.classes + architecture.maps), 1)
        self.scale = nn.Sequential(convolution(256, 64, 1), nn.ReLU(), nn.Conv2d(64, 2, 1))

    def encode(self, pictures: Tensor) -> list[Tensor]:
        """Features at strides 2, 4, 8 and 16, from RGB in 0..1 whose sides are multiples of `STRIDE`."""
        levels = [self.stem((pictures - 0.75) * 4).relu_()]
        x = functional.max_pool2d(levels[0], 3, 2, 1)
        for stage in self.stages:
            x = stage(x)
            levels.append(x)
        return levels

    def forward(self, pictures: Tensor) -> tuple[Tensor, Tensor]:
        """Each pixel's logits, for the classes and then the maps, and each picture's `octaves`."""
        levels = self.encode(pictures)
        return self.logits(self.decode(levels)), self.octaves(levels)

    def decode(self, levels: list[Tensor]) -> Tensor:
        """Features at stride 2, with the context of all the levels."""
        x = self.narrow(levels[-1]).relu_()
        for layer in self.context:
            x = (x + layer(x)).relu_()
        for rise, detail in zip(self.rises, levels[-2::-1], strict=True):
            x = rise(x, detail)
        return x

    def logits(self, decoded: Tensor) -> Tensor:
        return functional.pixel_shuffle(self.classes(decoded).contiguous(), 2)

    def octaves(self, levels: list[Tensor]) -> Tensor:
        """log2 of each picture's scale over `WORKING_SCALE`, averaged over the places that tell it."""
        value, attention = self.scale(levels[-1]).float().flatten(2).unbind(1)
        return (value * attention.softmax(1)).sum(1)


def as_input(pictures: Tensor) -> Tensor:
    """(N, H, W, 3) bytes as the network takes them. The channels stay last in memory, which CPUs like."""
    return pictures.permute(0, 3, 1, 2).to(torch.float32) / 255


def best_device() -> torch.device:
    return torch.device("cuda" if torch.cuda.is_available() else "cpu")


def has_bfloat16(device: torch.device) -> bool:
    """It doubles the speed where the hardware has it, and is far slower where it is emulated."""
    return torch.cuda.is_bf16_supported(False) if device.type == "cuda" else torch.cpu._is_avx512_bf16_supported()

"""Run the hint network over a plan of any size and scale."""

import copy
from dataclasses import dataclass
from itertools import product

import cv2
import numpy as np
import torch
from torch import nn
from torch.nn.utils.fusion import fuse_conv_bn_eval

from ..base.progress import Progress, silent
from ..geometry.arrays import Image
from ..sources.tone import grey, resized, rgb, stretched
from .hints import PLANES, STRUCTURE, Hints
from .network import LARGEST_ZOOM, STRIDE, WORKING_SCALE, HintNetwork, as_input, best_device, has_bfloat16

TILE, TILE_MARGIN = 1280, 192  # the margin is as far as the network looks in practice
STRIP = 8000  # features at a time in the last step, which is three times as fast within the processor's cache
PROBE = 320
FIRST_GUESS = 384  # pixels across the sheet, which is about right for a flat
MOST_PROBES, PROBED_PLACES = 5, 6
WORTH_PROBING = 0.1  # of the best place's weight
LARGE_SHEET = 700_000  # pixels at the working scale
SETTLED_OCTAVES = 0.4
MOST_WORKING_PIXELS = 60_000_000  # 46,000 m² of sheet


@dataclass(frozen=True)
class Reader:
    """A hint network made ready for prediction."""

    network: HintNetwork
    device: torch.device
    precision: torch.dtype

    @classmethod
    def of(cls, trained: HintNetwork) -> "Reader":
        network, device = copy.deepcopy(trained).eval(), best_device()
        for block in list(network.modules()):
            if isinstance(block, nn.Sequential) and isinstance(block[1], nn.BatchNorm2d):
                block[0], block[1] = fuse_conv_bn_eval(block[0], block[1]), nn.Identity()  # type: ignore[type-var]
        precision = torch.bfloat16 if has_bfloat16(device) else torch.float32
        return cls(network.to(device, precision, memory_format=torch.channels_last), device, precision)  # type: ignore[call-overload]

    def hints(self, picture: Image, pixels_per_metre: float | None = None, progress: Progress = silent) -> Hints:
        pixels_per_metre = pixels_per_metre or self.scale(picture)
        zoom = _bounded(WORKING_SCALE / pixels_per_metre, picture)
        working = stretched(resized(picture, zoom))
        rows, columns = working.shape[:2]
        padded = _padded(working)
        probabilities = np.zeros((len(PLANES), *padded.shape[:2]), np.uint8)
        architecture = self.network.architecture
        planes = [PLANES.index(name) for name in architecture.classes + architecture.maps]
        tiles = list(product(_spans(padded.shape[0]), _spans(padded.shape[1])))
        for index, ((seen_rows, kept_rows), (seen_columns, kept_columns)) in enumerate(tiles):
            found = self._probabilities(padded[seen_rows, seen_columns])
            probabilities[:, seen_rows, seen_columns][planes, kept_rows, kept_columns] = found[
                :, kept_rows, kept_columns
            ]
            progress((index + 1) / len(tiles), "")
        inner = probabilities[:, STRIDE : STRIDE + rows, STRIDE : STRIDE + columns]
        hints = Hints(np.ascontiguousarray(inner), WORKING_SCALE / zoom)
        if "outline" not in architecture.maps:  # a network of model format 1 knows a room's edge only by its walls
            hints.probabilities[PLANES.index("outline")] = cv2.dilate(hints.of(*STRUCTURE), None, iterations=2)
        return hints

    @torch.inference_mode()
    def scale(self, picture: Image) -> float:
        """Pixels per metre, by zooming until doors, walls and furniture look their usual size."""
        zoom = FIRST_GUESS / max(picture.shape[:2])
        thumbnail = resized(picture, zoom)
        centres = _busiest(thumbnail) / zoom
        zoom = _bounded(zoom / 2 ** self.network.octaves(self._encoded(_padded(stretched(thumbnail)))).item(), picture)
        for _ in range(MOST_PROBES):
            # On a large sheet more probes cost little, and the busiest spot may be its title block.
            large = picture.shape[0] * picture.shape[1] * zoom**2 > LARGE_SHEET
            side = int(PROBE / zoom)
            corners = np.clip(centres - side / 2, 0, np.maximum(np.array(picture.shape[:2]) - side, 0)).astype(int)
            windows = [picture[row:, column:][:side, :side] for row, column in corners[: None if large else 1]]
            probes = [self._encoded(_padded(stretched(resized(window, zoom)))) for window in windows]
            weights = np.array([self._built_share(probe) for probe in probes]) if large else np.ones(1)
            octaves = np.average([self.network.octaves(probe).item() for probe in probes], weights=weights)
            zoom, before = _bounded(zoom / 2**octaves, picture), zoom
            if abs(np.log2(zoom / before)) < SETTLED_OCTAVES / (3 if large else 1):
                break
            centres = centres[weights >= WORTH_PROBING * weights.max()] if large else centres
        return float(WORKING_SCALE / zoom)

    def _built_share(self, levels: list[torch.Tensor]) -> float:
        """How much a probe shows of a floor plan: its doors, and its floors where it has none."""
        logits = self.network.logits(self.network.decode(levels))[0, :, ::4, ::4].float()
        classes = self.network.architecture.classes
        shares = dict(zip(classes, logits[: len(classes)].softmax(0).mean((1, 2)).tolist(), strict=True))
        return shares["door"] + shares["swing"] / 4 + 0.003 * shares["room"] + 1e-6

    def _encoded(self, picture: Image) -> list[torch.Tensor]:
        batch = torch.from_numpy(np.ascontiguousarray(rgb(picture))[None]).to(self.device)
        return self.network.encode(as_input(batch).to(self.precision))

    @torch.inference_mode()
    def _probabilities(self, tile: Image) -> np.ndarray:
        decoded, classes = self.network.decode(self._encoded(tile)), len(self.network.architecture.classes)
        strips = decoded.split(max(1, STRIP // decoded.shape[3]), 2) if self.device.type == "cpu" else [decoded]
        found = []
        for strip in strips:
            logits = self.network.logits(strip)[0].float()
            found.append(torch.cat([logits[:classes].softmax(0), logits[classes:].sigmoid()]).mul_(255).round_().byte())
        return torch.cat(found, 1).cpu().numpy()


def _bounded(zoom: float, picture: Image) -> float:
    rows, columns = picture.shape[:2]
    return min(max(zoom, 96 / max(rows, columns)), LARGEST_ZOOM, (MOST_WORKING_PIXELS / (rows * columns)) ** 0.5)


def _padded(picture: Image) -> Image:
    """White paper all round, so that a drawing may touch the edge, out to a size that the network can halve."""
    below, beside = (STRIDE + -side % STRIDE for side in picture.shape[:2])
    return cv2.copyMakeBorder(picture, STRIDE, below, STRIDE, beside, cv2.BORDER_CONSTANT, value=(255, 255, 255))


def _spans(length: int) -> list[tuple[slice, slice]]:
    """For each tile along one axis: what the network sees, and the part of that which is kept."""
    count = -(-max(length - 2 * TILE_MARGIN, 1) // TILE)
    edges = [round(length * index / count / STRIDE) * STRIDE for index in range(count + 1)]
    starts = [max(edge - TILE_MARGIN, 0) for edge in edges[:-1]]
    return [
        (slice(start, high + TILE_MARGIN), slice(low - start, high - start))
        for start, low, high in zip(starts, edges, edges[1:], strict=False)
    ]


def _busiest(thumbnail: Image) -> np.ndarray:
    """A few (row, column) places, well apart, around which there is most drawing."""
    detail = cv2.morphologyEx(grey(thumbnail), cv2.MORPH_GRADIENT, np.ones((3, 3), np.uint8)).astype(np.float32)
    for _ in range(2):
        detail = cv2.blur(detail, (FIRST_GUESS // 5,) * 2, borderType=cv2.BORDER_CONSTANT)
    places: list[tuple] = []
    busiest = detail.max()
    while len(places) < PROBED_PLACES and (not places or detail.max() > 0.25 * busiest):
        row, column = np.unravel_index(detail.argmax(), detail.shape)
        places.append((row, column))
        cv2.circle(detail, (int(column), int(row)), FIRST_GUESS // 8, 0, cv2.FILLED)
    return np.array(places)

"""Arithmetic on grids of numbers, shared by the scripts that make this sample."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

Field = NDArray[np.float64]


def noise(random: np.random.Generator, size: int, across: float, down: float | None = None) -> Field:
    """A square of tiling noise of unit deviation, with about this many features in each direction."""
    frequency = np.fft.fftfreq(size, 1 / size)
    passband = np.exp(-((frequency[:, None] / (down or across)) ** 2) - (frequency[None, :] / across) ** 2)
    field = np.fft.ifft2(np.fft.fft2(random.standard_normal((size, size))) * passband).real
    return np.asarray((field - field.mean()) / field.std())


def blurred(field: Field, radius: float) -> Field:
    """A Gaussian blur of a square that tiles."""
    frequency = np.fft.fftfreq(len(field))
    passband = np.exp(-2 * (np.pi * radius) ** 2 * (frequency[:, None] ** 2 + frequency[None, :] ** 2))
    return np.asarray(np.fft.ifft2(np.fft.fft2(field) * passband).real)


def smoothstep(low: float, high: float, value: ArrayLike) -> Field:
    t = np.clip((np.asarray(value) - low) / (high - low), 0, 1)
    return np.asarray(t * t * (3 - 2 * t))


def mix(a: ArrayLike, b: ArrayLike, share: ArrayLike) -> Field:
    """Blends two colours or two points, or two fields of them."""
    return np.asarray(np.asarray(a) + np.subtract(b, a) * np.asarray(share)[..., None])


def unit(vectors: ArrayLike) -> Field:
    return np.asarray(np.asarray(vectors) / np.maximum(np.linalg.norm(np.asarray(vectors), axis=-1)[..., None], 1e-12))

"""Measures of polygons' shapes, over whole arrays."""

from typing import NamedTuple

import numpy as np
import shapely

from ..geometry.arrays import Floats, Geometries
from ..geometry.coverage import segments_of

GAUSS_POINTS, GAUSS_WEIGHTS = np.polynomial.legendre.leggauss(3)  # exact to degree 5


class Moments(NamedTuple):
    """Integrals over each polygon, with z = x + iy measured from its centroid."""

    area: Floats
    centroid: np.ndarray  # complex
    radius: Floats  # of the circle about the centroid that holds the polygon
    polar: Floats  # ∫|z|²
    square: np.ndarray  # ∫z²
    weighted_square: np.ndarray  # ∫|z|²z²
    squareness: np.ndarray  # the outline's mean of (direction)⁴: of modulus 1 if all its angles are right


def moments(polygons: Geometries) -> Moments:
    """By Green's theorem: a homogeneous f of degree k has ∫f dA = ∮f (x dy - y dx) / (k + 2)."""
    segments, count = segments_of(polygons), len(polygons)
    owners, centroid = segments.owners, shapely.get_coordinates(shapely.centroid(polygons)) @ np.array([1, 1j])
    start, end = (points @ np.array([1, 1j]) - centroid[owners] for points in (segments.starts, segments.ends))
    z = (start + end)[:, None] / 2 + (end - start)[:, None] / 2 * GAUSS_POINTS
    swept, squared = (start.conj() * end).imag, z.real**2 + z.imag**2

    def total(values: np.ndarray) -> np.ndarray:
        return np.bincount(owners, values.real, count) + 1j * np.bincount(owners, values.imag, count)

    def integral(values: np.ndarray, degree: int) -> np.ndarray:
        return total((values * GAUSS_WEIGHTS).sum(1) / 2 * swept / (degree + 2))

    radius = np.zeros(count)
    np.maximum.at(radius, owners, np.abs(start))
    lengths = np.abs(end - start)
    squareness = total(lengths * np.exp(4j * np.angle(end - start))) / total(lengths).real
    second_order = integral(squared, 2).real, integral(z**2, 2), integral(squared * z**2, 4)
    return Moments(shapely.area(polygons), centroid, radius, *second_order, squareness)


def central_moment_11(of: Moments) -> Floats:
    """The normalised central moment η₁₁ = ∫xy dA / A²."""
    return of.square.imag / 2 / of.area**2


def zernike_42(of: Moments) -> Floats:
    """|Z₄₂| = 5/π |∫(4r² - 3) z² dA| on the unit disc that holds the polygon, per unit of its area."""
    return 5 / np.pi * np.abs(4 * of.weighted_square / of.radius**4 - 3 * of.square / of.radius**2) / of.area


def elongation(of: Moments) -> Floats:
    """Length over width of the rectangle with the same second moments."""
    return np.sqrt((of.polar + np.abs(of.square)) / np.maximum(of.polar - np.abs(of.square), 1e-8 * of.polar))


def compactness(polygons: Geometries) -> Floats:
    """4πA / P²: 1 for a disc, near 0 for a wall."""
    return 4 * np.pi * shapely.area(polygons) / shapely.length(polygons) ** 2


def solidity(polygons: Geometries) -> Floats:
    """Area over the convex hull's."""
    return shapely.area(polygons) / shapely.area(shapely.convex_hull(polygons))


def rectangularity(polygons: Geometries) -> Floats:
    """Area over that of the smallest rectangle around it, at any angle."""
    # GEOS loses the rectangle's precision far from the origin.
    points, owners = shapely.get_coordinates(hulls := shapely.convex_hull(polygons), return_index=True)
    near_origin = shapely.set_coordinates(hulls, points - shapely.bounds(polygons)[owners, :2])
    return np.minimum(shapely.area(polygons) / shapely.area(shapely.oriented_envelope(near_origin)), 1)


def holes(polygons: Geometries) -> Floats:
    parts, owners = shapely.get_parts(polygons, return_index=True)
    return np.bincount(owners, shapely.get_num_interior_rings(parts), len(polygons)).astype(float)

#!/usr/bin/env python3
"""Sample from a model through ctypes: trips.py MODEL. The loader must be able to find libtsg.so.0."""

import os
import sys
from collections.abc import Iterator
from contextlib import ExitStack
from ctypes import CDLL, POINTER, Structure, byref, c_char_p, c_double, c_size_t, c_void_p
from itertools import islice


class Fix(Structure):
    _fields_ = (("time_s", c_double), ("lon", c_double), ("lat", c_double))


class Trip(Structure):
    _fields_ = (("vehicle", c_char_p), ("fixes", POINTER(Fix)), ("fix_count", c_size_t))


def trips(model_path: str) -> Iterator[list[tuple[float, float, float]]]:
    """Yield new trips without end, each as its fixes: Unix time, longitude and latitude."""
    tsg = CDLL("libtsg.so.0")  # It brings libnn's functions with it.
    tsg.nn_error.restype = c_char_p
    context, model, sampler, trip = c_void_p(), c_void_p(), c_void_p(), Trip()

    def check(status: int) -> None:
        if status != 0:
            raise RuntimeError(tsg.nn_error(context).decode(errors="replace") if context else "cannot start")

    with ExitStack() as cleanup:
        check(tsg.nn_context_create(None, byref(context)))
        cleanup.callback(tsg.nn_context_destroy, context)
        check(tsg.tsg_model_load(context, os.fsencode(model_path), byref(model)))
        cleanup.callback(tsg.tsg_model_destroy, model)
        check(tsg.tsg_sampler_create(model, None, byref(sampler)))
        cleanup.callback(tsg.tsg_sampler_destroy, sampler)
        while True:
            check(tsg.tsg_sampler_next(sampler, byref(trip)))
            # The fixes last only until the next trip, so they are copied.
            yield [(fix.time_s, fix.lon, fix.lat) for fix in trip.fixes[: trip.fix_count]]


def main() -> None:
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    for fixes in islice(trips(sys.argv[1]), 5):
        (start_s, lon, lat), (end_s, _, _) = fixes[0], fixes[-1]
        print(f"{len(fixes)} fixes in {end_s - start_s:.0f} s, from {lon:.5f}, {lat:.5f}")


if __name__ == "__main__":
    main()

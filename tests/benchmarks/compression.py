"""Krimp and Slim beside the authors' C++: totals in bits, and wall time.

Each time is the median of three runs, ours and theirs in turn, after compilation. Ours is `fit` on
rows in memory, with mining and on all cores. Theirs is one run of the program on one thread, which
also reads its own converted file. Speed-up is their time over ours.

Set ODDONE_PEER_KRIMP and ODDONE_PEER_SLIM to the built programs. Without one, its totals are those
recorded from an earlier run, and there is no speed-up.
"""

import sys
import time
from statistics import median
from tempfile import TemporaryDirectory

from compression_peers import VARIABLES, Peer, program
from joblib import cpu_count

from oddone.contracts import Context
from oddone_krimp._compressors import Krimp, Slim
from plugins.oddone_krimp.published import PUBLISHED, geometric_mean, read_baskets, standard_bits
from shared_data import SHARED

REPEATS = 3
# On the small sets a run is mostly the start of a process.
TIMED = {
    "krimp": ["nursery", "chessKRvK", "mushroom", "adult", "penDigits"],
    "slim": ["mushroom", "adult", "penDigits"],
}


def ours(compressor, data):
    start = time.perf_counter()
    total = compressor.fit(data, Context(jobs=cpu_count())).total_bits
    return total, time.perf_counter() - start


def compare(name, set_name):
    recorded, path = PUBLISHED[set_name], SHARED / f"data/transactions/{set_name}.dat"
    data = read_baskets(path)
    settings = {"candidates": recorded.candidates, "minsup": recorded.minsup}
    compressor = Krimp(**settings) if name == "krimp" else Slim()
    bits, _ = ours(compressor, data)
    their_bits, our_times, their_times = getattr(recorded, name), [], []
    with TemporaryDirectory() as folder:
        peer = program(name) and Peer(name, path, folder)
        for _ in range(REPEATS):
            our_times.append(ours(compressor, data)[1])
            if peer:
                their_bits, seconds = peer.compress(**settings)
                their_times.append(seconds)
    return {
        "compressor": name,
        "set": set_name,
        "standard": f"{standard_bits(data):,.0f}",
        "their standard": f"{recorded.standard:,}",
        "bits": f"{bits:,.0f}",
        "their bits": f"{their_bits:,}",
        "bits / theirs": bits / their_bits,
        "seconds": median(our_times),
        "their seconds": median(their_times) if peer else None,
        "speed-up": median(their_times) / median(our_times) if peer else None,
    }


def means(name, rows):
    sizes = geometric_mean([row["bits / theirs"] for row in rows])
    yield {"compressor": name, "set": "geometric mean, all", "bits / theirs": sizes}
    if program(name):
        speed = geometric_mean([row["speed-up"] for row in rows if row["set"] in TIMED[name]])
        yield {"compressor": name, "set": f"of {', '.join(TIMED[name])}", "speed-up": speed}


def run():
    table = []
    for name, variable in VARIABLES.items():
        if not program(name):
            print(f"{variable} is not set, so {name} has no peer to time.", file=sys.stderr)
        rows = [compare(name, set_name) for set_name in PUBLISHED]
        table += [*rows, *means(name, rows)]
    return table

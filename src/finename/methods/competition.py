"""Competing names: EM in which each photo goes to the class that scores best for it."""

import numpy as np
from scipy.sparse import csr_array, diags_array, vstack

from finename.arrays import Floats, Ints, Mask, unit
from finename.methods import shares as soft
from finename.methods.evidence import Evidence, blocks, renumbered
from finename.methods.scoring import Balance, Field
from finename.methods.space import whitening


def compete(
    evidence: Evidence,
    looks: Floats,
    shares: csr_array,
    *,
    held: Mask,
    balance: Balance,
    shrinkage: float,
    rounds: int,
    whiten_from: int,
) -> Ints:
    """Each photo's class. `shares` has a class for each name, and `held` photos keep theirs."""
    # Half steps, or two photos that are each other's only support would swap for ever.
    step = np.where(held, 0, 0.5).astype(np.float32)
    whitened = looks
    for round_ in range(rounds):
        alive, shares = soft.living(shares)
        evidence = evidence.of_names(alive)
        if round_ % 4 == whiten_from:
            whitened = unit(looks @ whitening(looks, shares, shrinkage))
        field = Field.of(whitened, shares, balance)
        fresh = vstack(
            [
                soft.from_scores(
                    field.scores(evidence.of_photos(b).logits(), whitened[b], shares[b])
                )
                for b in blocks(len(evidence), len(alive))
            ]
        )
        shares = csr_array(diags_array(1 - step) @ shares + diags_array(step) @ fresh)
    return renumbered(shares.argmax(axis=1))

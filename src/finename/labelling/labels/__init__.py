"""The steps of `labeller.label`, from a classifier's verdicts to the labels as they stand."""

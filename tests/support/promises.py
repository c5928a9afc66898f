def assert_promises(result, ids, accepted=()):
    """Promises 1 to 3."""
    assert [decision.id for decision in result.decisions] == list(ids)
    assert len(result.items) == len(ids)
    surviving = {decision.id for decision in result.decisions if decision.survives}
    assert len(result.survivors) == len(surviving)
    assert surviving or accepted or not ids
    for decision in result.decisions:
        assert decision.justification
        assert (decision.absorbed_into is not None) == (decision.decision == "absorb")
        assert (decision.reason is not None) == (not decision.survives)
        assert decision.survives or decision.priority is None
        if decision.decision == "absorb":
            assert decision.absorbed_into in surviving | set(accepted)
        if decision.decision == "unresolved":
            assert result.status != "ok"


def fates(result):
    """Each item's survivor if it was absorbed, else its decision."""
    return {decision.id: decision.absorbed_into or decision.decision for decision in result.decisions}


def kinds(result, state=None):
    return {finding.kind for finding in result.findings if state in (None, finding.state)}

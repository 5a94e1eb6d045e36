"""A save-state's prior shock score and delta follow from the scores before it, unless they were typed."""

from hippo.core.shapes import body_of
from hippo.store import Store
from hippo.store.episodes import Episode, Fields, NewEpisode


async def with_trend(store: Store, new: NewEpisode, old: Episode | None) -> Fields:
    """The body of `new`, with a blank prior score and delta filled in."""
    metrics = dict(new.body["metrics"])
    if old and metrics["delta"] == _delta(metrics_of(old)):
        metrics["delta"] = None  # It was the plain difference, so it follows the scores.
    if _is_score(metrics["shockScore"]) and not _is_score(metrics["priorShockScore"]):
        prior = await store.episodes.shock_before(new.day, new.source, new.project, old.id if old else None)
        if prior is not None:
            metrics["priorShockScore"] = prior
    if metrics["delta"] is None:
        metrics["delta"] = _delta(metrics)
    return new.body | {"metrics": metrics}


async def followers_of(store: Store, new: NewEpisode, old: Episode | None) -> list[Episode]:
    """The later save-states whose prior score Hippo filled in, and which this one may change."""
    later = await store.episodes.next_scored(new.day, new.project, old.id if old else None)
    return [state for state in later if metrics_of(state)["priorShockScore"] == await _prior_of(store, state)]


async def with_new_prior(store: Store, state: Episode) -> Fields:
    before = metrics_of(state)
    metrics = before | {"priorShockScore": await _prior_of(store, state)}
    if before["delta"] == _delta(before):
        metrics["delta"] = _delta(metrics)
    return state.body | {"metrics": metrics}


def metrics_of(state: Episode) -> Fields:
    metrics: Fields = body_of("save_state", state.body)["metrics"]
    return metrics


async def _prior_of(store: Store, state: Episode) -> float | None:
    return await store.episodes.shock_before(state.day, state.source, state.project, state.id)


def _delta(metrics: Fields) -> float | None:
    score, prior = metrics["shockScore"], metrics["priorShockScore"]
    return round(score - prior, 2) if _is_score(score) and _is_score(prior) else None


def _is_score(value: object) -> bool:
    return isinstance(value, int | float)

"""The built-in estimators."""

from ergmkit.contracts import Estimator
from ergmkit.estimators.mcmle import Mcmle
from ergmkit.estimators.mple import Mple
from ergmkit.hookspecs import hookimpl


@hookimpl
def ergmkit_estimators() -> dict[str, type[Estimator]]:
    return {"mcmle": Mcmle, "mple": Mple}

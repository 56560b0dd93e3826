"""The built-in estimators."""

from ergmkit.contracts import Estimator
from ergmkit.estimators.contrastive import Cd
from ergmkit.estimators.exact import Exact
from ergmkit.estimators.firth import Firth, FirthMple
from ergmkit.estimators.mcmle import Mcmle
from ergmkit.estimators.mple import Mple
from ergmkit.estimators.rao_blackwell import RaoBlackwellMple
from ergmkit.estimators.stepping import Stepping
from ergmkit.hookspecs import hookimpl


@hookimpl
def ergmkit_estimators() -> dict[str, type[Estimator]]:
    return {
        "mcmle": Mcmle,
        "stepping": Stepping,
        "firth": Firth,
        "mple": Mple,
        "firth-mple": FirthMple,
        "cd": Cd,
        "exact": Exact,
        "rao-blackwell-mple": RaoBlackwellMple,
    }

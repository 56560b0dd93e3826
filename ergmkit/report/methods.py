"""A methods paragraph that says what was done, with the works to cite."""

from __future__ import annotations

from collections.abc import Iterator

from ergmkit import __version__
from ergmkit.results import Fit, Results
from ergmkit.results.description import network_line
from ergmkit.results.summary import covariance_note, heading, is_exact_mle, precision_reached

REFERENCES = {
    "Firth 1993": ("Firth, D. (1993). Bias reduction of maximum likelihood estimates. Biometrika 80, 27–38."),
    "Gelman & Meng 1998": (
        "Gelman, A. & Meng, X.-L. (1998). Simulating normalizing constants: from importance sampling to "
        "bridge sampling to path sampling. Statistical Science 13, 163–185."
    ),
    "Geyer & Thompson 1992": (
        "Geyer, C. J. & Thompson, E. A. (1992). Constrained Monte Carlo maximum likelihood for dependent "
        "data. Journal of the Royal Statistical Society B 54, 657–699."
    ),
    "Handcock & Gile 2010": (
        "Handcock, M. S. & Gile, K. J. (2010). Modeling social networks from sampled data. Annals of "
        "Applied Statistics 4, 5–25."
    ),
    "Hinton 2002": (
        "Hinton, G. E. (2002). Training products of experts by minimizing contrastive divergence. Neural "
        "Computation 14, 1771–1800."
    ),
    "Hummel, Hunter & Handcock 2012": (
        "Hummel, R. M., Hunter, D. R. & Handcock, M. S. (2012). Improving simulation-based algorithms for "
        "fitting ERGMs. Journal of Computational and Graphical Statistics 21, 920–939."
    ),
    "Hunter & Handcock 2006": (
        "Hunter, D. R. & Handcock, M. S. (2006). Inference in curved exponential family models for "
        "networks. Journal of Computational and Graphical Statistics 15, 565–583."
    ),
    "Hunter, Goodreau & Handcock 2008": (
        "Hunter, D. R., Goodreau, S. M. & Handcock, M. S. (2008). Goodness of fit of social network models."
        " Journal of the American Statistical Association 103, 248–258."
    ),
    "Schmid & Hunter 2020": (
        "Schmid, C. S. & Hunter, D. R. (2020). Improving ERGM starting values using simulated annealing. "
        "arXiv:2009.01202."
    ),
    "Strauss & Ikeda 1990": (
        "Strauss, D. & Ikeda, M. (1990). Pseudolikelihood estimation for social networks. Journal of the "
        "American Statistical Association 85, 204–212."
    ),
    "van Duijn, Gile & Handcock 2009": (
        "van Duijn, M. A. J., Gile, K. J. & Handcock, M. S. (2009). A framework for the comparison of "
        "maximum pseudo-likelihood and maximum likelihood estimation of exponential family random graph "
        "models. Social Networks 31, 52–62."
    ),
}

_ESTIMATORS = {
    "mcmle": "Monte Carlo maximum likelihood (Geyer & Thompson 1992; Hunter & Handcock 2006)",
    "stepping": "Monte Carlo maximum likelihood with partial stepping (Hummel, Hunter & Handcock 2012)",
    "firth": "maximum likelihood with a bias-reducing penalty (Firth 1993)",
    "mple": "maximum pseudolikelihood (Strauss & Ikeda 1990)",
    "firth-mple": "bias-reduced maximum pseudolikelihood (Firth 1993; van Duijn, Gile & Handcock 2009)",
    "cd": "contrastive divergence (Hinton 2002)",
    "rao-blackwell-mple": "the mean of the maximum pseudolikelihood estimates of annealed networks with the "
    "observed statistics (Schmid & Hunter 2020)",
    "exact": "enumeration of all possible networks",
}


def methods(results: Results) -> tuple[str, list[str]]:
    """The paragraph, and the references that it cites. Only usable fits are described."""
    fits = {name: fit for name, fit in results.fits.items() if fit.usable}
    if not fits:
        return "", []
    network = network_line(results.network).lower().removesuffix(".")
    models = (
        "an exponential-family random graph model"
        if len(fits) == 1
        else "exponential-family random graph models"
    )
    sentences = [f"We fitted {models} to the {network}, using ergmkit {__version__} with {results.seeds}."]
    for name, fit in fits.items():
        sentences += _estimation(fit, "The model" if len(results.models) == 1 else heading(name))
    if len(results.network.missing):
        sentences.append(_missing_ties(list(fits.values())))
    if error := max(fit.known_loglik[1] if fit.known_loglik else 0 for fit in fits.values()):
        sentences.append(
            "Log-likelihoods of dyad-dependent models were estimated by path sampling (Gelman & Meng 1998), "
            f"with a Monte Carlo error of at most {error:.2g}."
        )
    if any("gof" in model.sections for model in results.models.values()):
        sentences.append(
            "Goodness of fit was judged by comparing the observed network with networks simulated from the "
            "fitted model (Hunter, Goodreau & Handcock 2008)."
        )
    text = " ".join(sentences)
    return text, [reference for key, reference in REFERENCES.items() if key in text]


def _estimation(fit: Fit, subject: str) -> Iterator[str]:
    method = _ESTIMATORS.get(fit.estimator, f"the estimator {fit.estimator}")
    if fit.estimator == "exact" and not fit.is_mle:
        method = f"{_ESTIMATORS['firth']}, computed exactly"
    if is_exact_mle(fit):
        method = "exact maximum likelihood, as it is dyad-independent"
    yield f"{subject} was estimated by {method}."
    if note := covariance_note(fit):
        yield note
    if "anneal" in str(fit.details.get("route", "")).rpartition(";")[2]:
        yield "Its starting values came from an annealed network (Schmid & Hunter 2020)."
    if fit.model_options.target_stats is not None:
        yield "It was fitted to target statistics, not to an observed network."
    if fit.model_options.constraints:
        yield f"The sample space was constrained by {fit.model_options.constraints}."
    if share := precision_reached(fit):
        yield f"The largest Monte Carlo error of a coefficient was {share:.2g} of its standard error."
    if fit.status == "boundary":
        yield "Statistics at their extreme have infinite coefficients, and the limiting model was fitted."


def _missing_ties(fits: list[Fit]) -> str:
    if any("mple" in fit.estimator for fit in fits):
        return "Pseudolikelihoods leave out unobserved pairs, and take them as non-ties for the other pairs."
    return "Unobserved pairs were taken to be missing at random (Handcock & Gile 2010)."

# One job from `peers.run`, in R's ergm.
suppressMessages(library(ergm))
job <- jsonlite::fromJSON(file("stdin"))
given <- job$network
modes <- if (is.null(given$n_mode1)) FALSE else given$n_mode1
net <- network.initialize(given$n, directed = given$directed, bipartite = modes)
net <- add.edges(net, given$edges[, 1] + 1, given$edges[, 2] + 1)
if (length(given$missing)) net[given$missing + 1] <- NA
for (name in names(given$attributes)) net %v% name <- given$attributes[[name]]
model <- as.formula(paste("net ~", job$formula))
constraints <- as.formula(paste("~", if (is.null(job$constraints)) "." else job$constraints))
set.seed(job$seed)

seconds <- system.time(found <- suppressMessages(if (is.null(job$coef)) {
  estimate <- if (is.null(job$estimate)) "MLE" else job$estimate
  list(coef = unname(coef(ergm(model, constraints = constraints, estimate = estimate, eval.loglik = FALSE))))
} else {
  control <- control.simulate.formula(MCMC.interval = job$interval)
  draws <- simulate(model, job$n, coef = job$coef, constraints = constraints, output = "stats", control = control)
  list(draws = unname(unclass(as.matrix(draws))[, ]))
}))
cat("\n", jsonlite::toJSON(c(list(seconds = sum(seconds[1:2])), found), auto_unbox = TRUE, digits = NA), "\n")

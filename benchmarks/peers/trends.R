# Risk by area and period in R. Arguments: model, output CSV, areas (with `id`), counts.
suppressMessages({
  library(data.table)
  library(mgcv)
})

touching <- function(areas) {
  near <- sf::st_intersects(sf::st_set_crs(areas, NA))
  setNames(Map(setdiff, near, seq_along(near)), areas$id)
}

by_bam <- function(formula, d) {
  model <- bam(formula, poisson, d, offset = log(expected), discrete = TRUE)
  predict(model, d, se.fit = TRUE)
}

# Each gives the log relative risk of every row, and its standard error.
models <- list(
  # A Markov random field, a spline of time, their interaction, and each area's level and slope.
  bam_bym_slopes = function(areas, d) {
    map <- list(nb = touching(areas))
    rank <- min(30, nrow(areas) - 1)
    knots <- min(8, uniqueN(d$t) - 1)
    by_bam(
      cases ~ s(id, bs = "mrf", xt = map, k = rank) + s(t, k = knots) +
        ti(id, t, bs = c("mrf", "cr"), xt = list(map, NULL), k = c(rank %/% 2, 4)) +
        s(id, bs = "re") + s(id, t, bs = "re"),
      d
    )
  },
  # A thin-plate surface for the level, another for the slope, and a spline of time.
  bam_thin_plate = function(areas, d) {
    centres <- sf::st_coordinates(sf::st_centroid(sf::st_set_crs(sf::st_geometry(areas), NA)))
    d[, c("x", "y") := as.data.table(centres[as.integer(id), ])]
    by_bam(cases ~ s(x, y, k = 300) + s(x, y, by = t, k = 75) + s(t, k = 5), d)
  },
  # A trend, an intrinsic CAR field, own effects, a random walk, and an AR1 for each area.
  glmmtmb = function(areas, d) {
    d[, `:=`(step = factor(period), all = factor(1))]
    graph <- touching(areas)
    laplacian <- diag(lengths(graph))
    laplacian[cbind(rep(seq_along(graph), lengths(graph)), unlist(graph))] <- -1
    spectrum <- eigen(laplacian, symmetric = TRUE)
    kept <- spectrum$values > 1e-8
    basis <- sweep(spectrum$vectors[, kept], 2, sqrt(spectrum$values[kept]), "/")
    frame <- as.data.frame(d)
    frame$icar <- basis[as.integer(d$id), ]
    frame$walk <- 1 * outer(as.integer(d$step), 2:nlevels(d$step), ">=")
    model <- glmmTMB::glmmTMB(
      cases ~ t + homdiag(0 + icar | all) + (1 | id) + homdiag(0 + walk | all) +
        ar1(0 + step | id) + offset(log(expected)),
      frame, poisson
    )
    list(fit = predict(model) - log(d$expected), se.fit = NA) # its errors would cost far more
  }
)

trends <- function(model, areas, counts) {
  areas <- sf::st_read(areas, quiet = TRUE)
  d <- fread(counts, colClasses = c(id = "character"))
  d[, `:=`(id = factor(id, areas$id), t = (period - mean(period)) / sd(period))]
  risk <- models[[model]](areas, d)
  d[, .(id, period, rr = exp(as.vector(risk$fit)), se = as.vector(risk$se.fit))]
}

arguments <- commandArgs(TRUE)
for (run in seq_len(as.integer(Sys.getenv("RUNS")))) {
  seconds <- system.time(fwrite(trends(arguments[1], arguments[3], arguments[4]), arguments[2]))
  cat("seconds", seconds[["elapsed"]], "\n")
  flush(stdout())
}

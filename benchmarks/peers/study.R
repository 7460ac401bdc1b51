# The study's steps in R. Arguments: step, output CSV, inputs.
suppressMessages(library(data.table))
setDTthreads(0)
predictors <- c("elev_mean", "water_km", "rain_mm", "temp_c", "pop_dens")

rates <- function(districts, cases, population) {
  segi <- c(12, 10, 9, 9, 8, 8, 6, 6, 6, 6, 5, 4, 4, 3, 2, 1, 0.5, 0.5)
  if (is.character(districts)) districts <- sf::st_read(districts, quiet = TRUE)
  people <- if (is.character(population)) fread(population) else population
  years <- sort(unique(people$year))
  weight <- sapply(years, function(y) sum(approx(years, years == y, 2012:2021, rule = 2)$y))
  people <- people[, .(py = sum(population * weight[match(year, years)])), .(code, sex, age)]
  people[, band := as.integer(sub("[-+].*", "", age)) %/% 5L]
  counts <- (if (is.character(cases)) fread(cases) else cases)[
    site %chin% c("C22.1", "C24.0", "C24.8", "C24.9") & year(diagnosed) %between% c(2012, 2021),
    .(n = .N), .(code = address, sex = c("male", "female")[sex], band = pmin(age %/% 5L, 17L))
  ]
  strata <- counts[people, on = c("code", "sex", "band")][is.na(n), n := 0L][order(band)]
  strata[, expected := py * sum(n) / sum(py), .(sex, band)]
  direct <- function(n, py) as.list(1e5 * epitools::ageadjust.direct(n, py, stdpop = segi)[2:4])
  pooled <- strata[, .(n = sum(n), py = sum(py), e = sum(expected)), .(code, band)][
    , c(cases = sum(n), pyears = sum(py), expected = sum(e), direct(n, py)), code
  ]
  sexes <- dcast(strata[, direct(n, py), .(code, sex)], code ~ sex, value.var = c("adj.rate", "lci", "uci"))
  table <- pooled[sexes, on = "code"][match(as.integer(substring(districts$ADM3_PCODE, 3)), code)]
  setnames(table, "adj.rate", "asr")
  sf::st_write(cbind(districts, table), tempfile(fileext = ".gpkg"), quiet = TRUE)
  table
}

# The pooled rates, and each district's rate with gamma limits in each year, without a loop.
series <- function(districts, cases, population) {
  segi <- c(12, 10, 9, 9, 8, 8, 6, 6, 6, 6, 5, 4, 4, 3, 2, 1, 0.5, 0.5) * 1e3
  people <- fread(population)
  records <- fread(cases)
  rates(districts, records, people)
  people[, band := as.integer(sub("[-+].*", "", age[1])) %/% 5L, age]
  counts <- records[
    site %chin% c("C22.1", "C24.0", "C24.8", "C24.9") & year(diagnosed) %between% c(2012, 2021),
    .(n = .N), .(code = address, year = year(diagnosed), sex = c("male", "female")[sex], band = pmin(age %/% 5L, 17L))
  ]
  people[, n := 0L][counts, n := i.n, on = c("code", "year", "sex", "band")]
  people[, e := population * (sum(n) / sum(as.numeric(population))), .(sex, band)]
  cells <- people[, .(n = sum(n), py = sum(population), e = sum(e)), .(code, year, band)]
  cells[, w := segi[band + 1L] / py][, `:=`(r = w * n, v = w^2 * n)]
  table <- cells[, .(cases = sum(n), pyears = sum(py), expected = sum(e), asr = sum(r), v = sum(v), w = max(w)), keyby = .(code, year)]
  table[, lo := fifelse(asr > 0, qgamma(0.025, asr^2 / v, asr / v), 0)]
  table[, hi := qgamma(0.975, (asr + w)^2 / (v + w^2), (asr + w) / (v + w^2))]
}

# Each learner fits on a data frame and returns a function that predicts one.
standardiser <- function(d) {
  x <- scale(log1p(d[predictors]))
  function(new) scale(log1p(new[predictors]), attr(x, "scaled:center"), attr(x, "scaled:scale"))
}
learners <- list(
  lm = function(d) {
    model <- lm(reformulate(sprintf("log1p(%s)", predictors), "asr"), d)
    function(new) predict(model, new)
  },
  randomForest = function(d) {
    model <- randomForest::randomForest(d[predictors], d$asr, ntree = 500, mtry = 2, nodesize = 5)
    function(new) predict(model, new[predictors])
  },
  ranger = function(d) {
    model <- ranger::ranger(x = d[predictors], y = d$asr, num.trees = 500, mtry = 2, min.node.size = 5)
    function(new) predict(model, new[predictors])$predictions
  },
  nnet = function(d) { # one hidden layer, which is all that nnet has
    z <- standardiser(d)
    model <- nnet::nnet(z(d), d$asr, size = 15, linout = TRUE, decay = 1e-4, maxit = 200, trace = FALSE)
    function(new) predict(model, z(new))[, 1]
  },
  xgboost = function(d) {
    held <- seq_len(nrow(d)) %in% sample(nrow(d), nrow(d) %/% 5)
    part <- function(rows) xgboost::xgb.DMatrix(as.matrix(d[rows, predictors]), label = d$asr[rows])
    settings <- list(
      eta = 0.05, max_depth = 6, min_child_weight = 3, subsample = 0.8, colsample_bytree = 0.8,
      alpha = 0.2, lambda = 0.1
    )
    model <- xgboost::xgb.train(settings, part(!held), 1000, list(held = part(held)), early_stopping_rounds = 50, verbose = 0)
    function(new) predict(model, as.matrix(new[predictors]))
  },
  bam = function(d) {
    terms <- c(sprintf("s(log1p(%s), k = 6)", predictors), "s(x, y, k = 100)", "s(region, bs = 're')")
    formula <- reformulate(terms, "cases")
    model <- mgcv::bam(formula, mgcv::nb(), d, offset = log(expected), discrete = TRUE, drop.unused.levels = FALSE)
    scale <- sum(d$asr * d$expected) / sum(d$cases)
    function(new) scale * as.vector(predict(model, new, type = "response", discrete = FALSE))
  }
)

# Five shuffles of each predictor, predicted in one batch.
importance <- function(model, d) {
  copies <- lapply(rep(predictors, 5), function(name) replace(d, name, sample(d[[name]])))
  sqrt(colMeans((matrix(model(as.data.frame(rbindlist(copies))), nrow(d)) - d$asr)^2))
}

# The 16 fits of cca:train, with importance on held-out rows and in sample.
all_schemes <- function(learner, d) {
  set.seed(1)
  d <- transform(as.data.frame(d), region = factor(ADM1_EN))
  groups <- list(spatial = kmeans(d[c("x", "y")], 5)$cluster, region = d$region, kfold = sample(nrow(d)) %% 5)
  predicted <- numeric(nrow(d))
  for (scheme in names(groups)) {
    for (test in split(seq_len(nrow(d)), groups[[scheme]])) {
      model <- learners[[learner]](d[-test, ])
      predicted[test] <- model(d[test, ])
      if (scheme == "kfold") importance(model, d[test, ])
    }
  }
  learners[[learner]](d[runif(nrow(d)) < 0.7, ])(d)
  importance(learners[[learner]](d), d)
  predicted
}

r2 <- function(y, predicted) 1 - mean((y - predicted)^2) / mean((y - mean(y))^2)

model <- function(learner, path) {
  d <- fread(path)
  data.table(r2 = r2(d$asr, all_schemes(learner, d)))
}

covariates <- function(districts, folder) {
  flat <- sf::st_geometry(sf::st_transform(districts, 32647))
  dem <- terra::rast(file.path(folder, "dem_srtm30plus_2km.tif"))
  zones <- terra::project(terra::vect(districts), dem)
  points <- lapply(flat, function(p) unclass(sf::st_sample(sf::st_sfc(p), 256, type = "regular")))
  owner <- rep(seq_along(flat), lengths(points))
  points <- sf::st_sfc(unlist(points, recursive = FALSE), crs = 32647)
  water <- do.call(c, lapply(c("rivers", "waterbodies"), function(name) {
    sf::st_geometry(sf::st_transform(sf::st_read(file.path(folder, "water.gpkg"), name, quiet = TRUE), 32647))
  }))
  nearest <- sf::st_nearest_feature(points, water)
  metres <- unsplit(lapply(split(seq_along(nearest), nearest), function(i) {
    as.vector(sf::st_distance(points[i], water[nearest[i[1]]]))
  }), nearest)
  stations <- fread(file.path(folder, "stations_normals_1991_2020.csv"))
  at <- sf::sf_project("EPSG:4326", "EPSG:32647", stations[, cbind(lon, lat)])
  xy <- sf::st_coordinates(points)
  weight <- 1 / (outer(xy[, 1], at[, 1], "-")^2 + outer(xy[, 2], at[, 2], "-")^2)
  values <- cbind(metres / 1000, weight %*% stations[, cbind(prcp_annual_mm, tavg_annual_c)] / rowSums(weight), xy)
  means <- setNames(as.data.table(rowsum(values, owner) / tabulate(owner)), c("water_km", "rain_mm", "temp_c", "x", "y"))
  means[, elev_mean := terra::extract(dem, zones, mean, exact = TRUE, na.rm = TRUE)[[2]]]
  means[, area := as.numeric(sf::st_area(flat)) / 1e6]
}

study <- function(folder) {
  districts <- sf::st_read(file.path(folder, "tambon_4prov.gpkg"), quiet = TRUE)
  d <- cbind(
    rates(districts, file.path(folder, "simulated/cases.csv"), file.path(folder, "simulated/population.csv")),
    covariates(districts, folder),
    ADM1_EN = districts$ADM1_EN
  )[, pop_dens := pyears / 10 / area]
  known <- is.finite(d$elev_mean)
  predicted <- sapply(c("lm", "randomForest", "nnet", "xgboost"), all_schemes, d[known])
  sf::st_write(cbind(districts[known, ], predicted), tempfile(fileext = ".gpkg"), quiet = TRUE)
  data.table(r2 = r2(d$asr[known], predicted[, "randomForest"]))
}

arguments <- commandArgs(TRUE)
for (run in seq_len(as.integer(Sys.getenv("RUNS")))) {
  seconds <- system.time(fwrite(do.call(arguments[1], as.list(arguments[-(1:2)])), arguments[2]))
  cat("seconds", seconds[["elapsed"]], "\n")
  flush(stdout())
}

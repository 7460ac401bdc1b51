# Environments, QGIS profiles and demo output live under CCA_HOME, outside the plugin's files.
CCA_HOME ?= $(or $(XDG_CACHE_HOME),$(HOME)/.cache)/cca-incidence
CONDA ?= $(firstword $(foreach tool,micromamba mamba conda,$(shell command -v $(tool))))
DEMO ?= $(CCA_HOME)/demo

# Activation turns PROJ's downloads on, so the variables are set after it.
in = "$(CONDA)" run $(if $(filter conda,$(notdir $(CONDA))),--no-capture-output) -p "$(CCA_HOME)/$(1)" \
	env PROJ_NETWORK=OFF QGIS_CUSTOM_CONFIG_PATH="$(CCA_HOME)/profile-$(1)" \
	QGIS_PLUGINPATH="$(CCA_HOME)/plugins"
DEV = $(call in,dev) QT_QPA_PLATFORM=offscreen

# An environment is made again whenever its file changes.
define environment
	@test -n "$(CONDA)" || { echo "This needs micromamba, mamba or conda. Install one, for example" \
		"micromamba (see the installation page at mamba.readthedocs.io), and try again."; exit 1; }
	@cmp -s $(2) "$(CCA_HOME)/$(1)/created.yml" || { echo "Creating $(CCA_HOME)/$(1)"; \
		rm -rf "$(CCA_HOME)/$(1)" && "$(CONDA)" env create -q -y -p "$(CCA_HOME)/$(1)" -f $(2) && \
		cp $(2) "$(CCA_HOME)/$(1)/created.yml"; }
	@mkdir -p "$(CCA_HOME)/plugins" && ln -sfn "$(CURDIR)" "$(CCA_HOME)/plugins/cca_incidence"
endef

.PHONY: help env demo qgis test lint types test-minimal zip generate screenshots bench accuracy

help:
	@grep -E '^[a-z-]+:.*## ' Makefile | sed -E 's/:.*## /\t/' | expand -t 14

env:
	$(call environment,dev,environment.yml)

demo: env ## Run the whole study on synthetic data
	@$(DEV) python -m tools.demo "$(DEMO)"

qgis: env ## Open the QGIS desktop on the demo
	@test -f "$(DEMO)/study.qgz" || $(MAKE) demo
	$(call in,dev) qgis --noversioncheck --globalsettingsfile "$(CURDIR)/tools/offline.ini" \
		--code tools/enable_plugin.py "$(DEMO)/study.qgz"

test: lint types ## Lint, check types and run the tests
	$(DEV) python -m pytest

lint: env
	$(DEV) ruff check .
	$(DEV) ruff format --check .

# mypy takes the package's name from its folder, so it checks a copy under the installed name.
types: env
	@rm -rf "$(CCA_HOME)/staged" && mkdir -p "$(CCA_HOME)/staged/cca_incidence"
	@cp -Rp __init__.py cca_qgis_plugin processing_algorithms "$(CCA_HOME)/staged/cca_incidence"
	$(DEV) mypy --cache-dir "$(CCA_HOME)/mypy" "$(CCA_HOME)/staged/cca_incidence"

test-minimal: zip ## Run the study from the ZIP on QGIS 3.40 without the optional libraries
	$(call environment,minimal,tools/environment-minimal.yml)
	$(call in,minimal) QT_QPA_PLATFORM=offscreen python -m tools.check_minimal

zip: ## Write dist/cca_incidence-<version>.zip
	@python3 -m tools.package

generate: env ## Rewrite the shipped model, the reference and the translation template
	$(DEV) python -m tools.generate

screenshots: env ## Retake the pictures in docs/images (needs xvfb-run)
	$(call in,dev) xvfb-run -a -s "-screen 0 1366x768x24" python -m tools.screenshots

bench: env ## Time each step beside its peers
	$(call environment,peers,benchmarks/environment.yml)
	$(DEV) python -m benchmarks.speed "$(CCA_HOME)" $(STEPS)

accuracy: env ## Measure the models, the scan, the audit and the plan against known truth
	$(DEV) python -m benchmarks.accuracy
	$(DEV) python -m benchmarks.false_clusters
	$(DEV) python -m benchmarks.false_alarms
	$(DEV) python -m benchmarks.plans

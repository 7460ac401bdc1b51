from cca_incidence.cca_qgis_plugin.core import fields


def test_an_alias_has_the_label_the_unit_and_the_part():
    assert fields.named("ASR_LO").alias == "ASR (per 100,000), lower 95% limit"
    assert fields.in_unit_of("Rate", fields.APPLIED)[0].alias == "Predicted – Rate"


def test_what_is_outdated_follows_the_chain():
    assert {"asr_sm", "pred_rf", "res", "cluster"} <= fields.outdated_by(["ASR"])
    assert {"rr", "pred"} <= fields.outdated_by(["rain_mm"])
    assert "asr" not in fields.outdated_by(["rain_mm", "rr", "pred"])

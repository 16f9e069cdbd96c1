from likecases.models.local import LocalSpec


def test_weights_saved_over_the_old_ones_are_another_model(tmp_path):
    spec, weights = LocalSpec(model=str(tmp_path)), tmp_path / "model.safetensors"
    weights.write_text("old")
    before = spec.identity()
    assert spec.identity() == before
    weights.write_text("tuned")
    assert spec.identity() != before

# @package pretrain.objective
# Masked LM, as in BERT.
_target_: ud_research.training.pretraining.MaskedLanguageModelling

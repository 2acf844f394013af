# @package pretrain.objective
# Replaced-token detection, as in ELECTRA. Its encoder cannot fill masks.
_target_: ud_research.training.replaced_tokens.ReplacedTokenDetection

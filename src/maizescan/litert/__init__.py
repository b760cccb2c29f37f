"""A model file as LiteRT, for phones. It is made from the ONNX graph, so the rule stays written once."""

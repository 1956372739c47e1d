"""The learners, as scikit-learn estimators."""

# The name on the command line, and the class that `antrules` exports for it.
ALGORITHMS = {
    "colony": "ColonyClassifier",
    "scorecard": "ScorecardClassifier",
    "ant-miner": "AntMinerClassifier",
    "gbap": "GBAPClassifier",
    "cn2": "CN2Classifier",
    "cant-miner": "CAntMinerClassifier",
    "cant-miner-pb": "CAntMinerPBClassifier",
    "unordered-cant-miner-pb": "UnorderedCAntMinerPBClassifier",
    "ant-tree-miner": "AntTreeMinerClassifier",
    "ant-miner-ma": "AntMinerMAClassifier",
    "mogbap": "MOGBAPClassifier",
}
REGRESSORS = {
    "colony": "ColonyRegressor",  # likewise, for a target of amounts
    "scorecard": "ScorecardRegressor",
    "ant-miner": "AntMinerRegressor",
}
LEARNERS = {  # by the kind of target
    "classes": ALGORITHMS,
    "amounts": REGRESSORS,
    "rates": {name: REGRESSORS[name] for name in ("colony", "scorecard")},
    "survival": {"colony": "ColonySurvival", "scorecard": "ScorecardSurvival"},
}
FORMS = {"colony": "list", "scorecard": "scorecard"}  # of the algorithms that serve every kind


def algorithm_of(form: str) -> str:
    return next(name for name, its_form in FORMS.items() if its_form == form)

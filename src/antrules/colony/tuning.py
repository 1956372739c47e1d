"""The list learner's tuned constants. docs/measurements/method.md says what they were tuned on.

A name that ends in _GROWTH is an exponent. A nat is the unit of description length, ln(choices).
"""

# The penalty for a condition, in wrong labels for each nat that it takes to name the condition
LABEL_PENALTY, LABEL_PENALTY_GROWTH = 0.034, 0.25  # times a power of the teacher's mistakes
RISK_PENALTY, RISK_PENALTY_GROWTH = 0.156, 0.422  # times a power of the events, in hundreds
SIGNAL_PENALTY = 0.0008  # caps it, as a share of the nats that the teacher has over no rule
LABEL_NATS = 2.0  # that each label which it puts right adds to those
MOST_EVENTS = 11_000  # further events do not raise the risk penalty
MISTAKES_A_NAT = 30_000  # the least penalty is the teacher's mistakes over this, against noise
AMOUNT_PENALTY = 1.18e-4  # as a share of the loss that a perfect list would remove
AMOUNT_NOISE_PENALTY = 0.8  # adds to it where rows are few and the teacher explains them badly
NOISE_PENALTY = 1.4  # on real targets: the least nats of likelihood for each nat of a rule
MANY_LABELS = 60_000  # so many minority rows double the penalty, as tiny effects turn significant
FREEDOM = 2.3  # fitted parameters that a condition is worth; a rule's conditions share one effect

# What a list imitates
LOG_LOSS_WEIGHT, RANK_WEIGHT = 0.3, 4.0  # under "auto", beside the labels' weight of 1
FLOOR_WEIGHT = 5.0  # of the labels beside log loss, in a search that is aimed at a floor
# The real labels' share of the weight: a base, which bands of risk do without, and the most that
# clean and many labels each add.
REAL_SHARE = (0.1, 0.3, 0.45)
REAL_AMOUNT_SHARE = 0.3
OUTLYING = 2.5  # standard deviations at which an amount's error is clipped, as tails mislead
MOST_CAPPED = 5  # amounts at each end that count as the next one while rules are chosen
SHARPNESS = 1.4  # how much a teacher's mild preferences between labels are made firmer
GRADES = 16  # candidate probabilities, or half the candidate amounts

# When a list of the real targets is preferred to the teacher
CLEAN = 0.2  # the teacher's relative error below which ants look for such a list
MANY_RULES, SHORTFALL_NATS = 16, 25.0  # a longer imitation that loses more rules out such a list
FEW_RULES = 8  # a quick list of at most so many, with the default, is tried on finer bins
OPTIMISM = 0.8  # scales the allowance for testing rules on the rows that chose them
TOLERANCE = 0.03  # the share by which such a list may be worse
CHANCE_NATS = 6.5  # of log likelihood, that a teacher may gain by chance
TREND_NATS = 3.5  # by which a trend in one column must beat the luckiest of the others
COLUMN_NATS, MOST_COLUMN_NATS = 0.025, 20  # more for each column, whose cuts have seen the labels

# Which teacher, and on which rows
LONG_TABLE = 600  # rows for each class, from which boosted trees replace the forest
BANDS = 8  # of amounts, which stand in for classes when cuts and synthetic rows are made
MOST_TAUGHT = 130_000  # rows on which a list imitates a teacher

# How much search
WORK, WORK_GROWTH = 870, 0.8  # the budget of steps is WORK * (rows * columns) ** WORK_GROWTH
COLUMNS_OF_OVERHEAD = 10  # added to the columns there, for the fixed cost of a row
MANY_CLASSES, CLASS_GROWTH = 30, 0.75  # the budget grows with the classes, up to MANY_CLASSES
WORTH_FULL_SEARCH, SEARCH_GROWTH = 4000, 0.65  # with fewer real rows, the budget shrinks
EXACT_EXTRA, MOST_EXTRA = 1.7, 5e6  # further budgets for a list of the real targets; a cap in steps
PATIENCE = 60  # the search stops after so many ants without a better list
SAMPLE, LEAST_SAMPLE = 2.2, 110  # a move is proposed from SAMPLE * sqrt(rows / 2) rows
SAMPLE_GROWTH = 0.25  # and from fewer, by this power of the pairs of classes

# Penalties beside that of a condition
RULE_NATS = 1.0
GROUP_GROWTH = 0.25  # a group of categories costs this power of its values
RIVAL_NATS = 2.0  # by which one of many categories must beat the luckiest of the others
OR_MISSING_PENALTY = 0.25  # as a share of its condition's

# Colonies and ants
CAUTIOUS_LOSS_WEIGHT = 8.0  # how many gains a loss outweighs in a cautious colony's first rules
SHARE_FOR_RIVALS = 0.6  # of the work, before all but the best colony stop
FIRST_FACTOR = 4  # a greedy pass starts at so many times the penalty, and halves it each round
DISCOUNT = 0.5  # the least share of the penalty at which an ant adds a graded rule
TEMPERATURE = 2.0  # nats; how much worse a list may be and still be carried on from
EVAPORATION = 0.5
USED_MARK, UNUSED_MARK = 0.5, 0.9  # pheromone; an unused column's is divided by sqrt(columns)
RANDOM_STARTS = 0.15  # the share of rules whose first condition is random
SEEDED = 0.6  # the share of rules that must cover the wrongly predicted row they began from
HIGHER = 0.3  # the share that are grown for a place above the rule that now decides that row
BY_CANDIDATE = 0.15  # the share whose output is drawn evenly, so that rare outputs get a turn
WORTH_POLISHING = 0.2  # the share of its penalty that a newly grown rule must earn

# Moves that threads share
BATCHED_ROWS, ROWS_A_COLUMN = 30_000, 50  # from so many rows, where a column counts as some more
LEAST_BATCH, MOST_BATCH = 4, 64  # moves that are tried on the same list

# Boosted trees
BOOSTERS, ROUNDS, RATE, DEPTH, RIDGE = 2, 38, 0.3, 8, 0.8
ROWS_A_ROUND, MOST_ROUNDS = 2500, 50  # one round more for each so many rows, up to a cap
BATCH_SHARE, BATCH = 0.7, 180  # a tree sees this share of the rows, and at most BATCH * sqrt(rows)
GAIN_PER_LEVEL = 1.1  # a split must gain this * log(columns) for each level above it

# The forest, naive Bayes and ridge regression
TREES = (16, 80)  # on the longest tables, and on short ones
FOREST_ROWS = 200_000  # summed over the trees, which sets their number within those bounds
MORE_TREES = 1.6  # times as many, for more than two classes
COLUMNS_TRIED = 1.5  # a split tries this * sqrt(columns)
LEFT_OUT = 0.2  # of the real rows, by each tree
BAYES_REACH = 0.1  # the share of the rows over which a bin's counts fade into its neighbours'
BAYES_PRIOR_ROWS = 2.0
RIDGE_ROWS = 20.0  # the linear model's penalty is this * sqrt(inputs)
MOST_RIDGE_INPUTS = 300
USUAL_BLEND, TRUST_IN_USUAL = (0.55, 0.15, 0.3), 10.0  # a prior for their weights, and its strength

# Synthetic rows
LEAST_SYNTHETIC, MOST_PER_ROW = 2000, 4  # a base number, and the most that each real row adds
ENOUGH_ROWS = 5000  # for each class, real and synthetic together
SAME_CLASS = 0.9  # the chance that a synthetic row's two parents share their class
NEIGHBOURS = 50  # the second parent is among about so many rows nearest to the first
BLUR = 0.25  # the share of a column's bins by which a value moves; less beyond 300 rows

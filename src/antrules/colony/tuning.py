"""The default learner's tuned weights and sizes. docs/colony.md says on what they were tuned."""

# A penalty is in units of one wrong label, for each nat that it takes to name a condition.
LABEL_PENALTY, LABEL_PENALTY_GROWTH = 0.034, 0.25  # it grows with the teacher's mistakes
RISK_PENALTY, RISK_PENALTY_GROWTH = 0.156, 0.422  # for 100 events, and it grows with them
MOST_EVENTS = 11_000  # beyond which it grows no more
MISTAKES_A_NAT = 30_000  # of the teacher, that set a least penalty, or long lists would fit noise
AMOUNT_PENALTY = 1.18e-4  # as a share of all the loss that there is to remove
AMOUNT_NOISE_PENALTY = 0.8  # more of it on few rows that the teacher explains badly
NOISE_PENALTY = 1.4  # on real targets: the least nats of likelihood for each nat of a rule
MANY_LABELS = 60_000  # they double that penalty: much is significant that is not worth a line

# What a list imitates
LOG_LOSS_WEIGHT, RANK_WEIGHT = 0.3, 4.0  # under "auto", beside the labels' weight of 1
FLOOR_WEIGHT = 5.0  # of the labels beside log loss, where a floor aims the list by its payoffs
REAL_SHARE = (0.1, 0.3, 0.45)  # of the weight: always; more if the labels are clean; and if many
REAL_AMOUNT_SHARE = 0.3
OUTLYING = 2.5  # deviations beyond which an amount's error counts no more, as tails mislead
SHARPNESS = 1.4  # how much a teacher's mild preferences between labels are made firmer
GRADES = 16  # candidate probabilities, or half the candidate amounts

# When a list of the real targets is preferred to the teacher
CLEAN = 0.2  # the teacher's relative error below which ants look for such a list
OPTIMISM = 0.8  # how much choosing rules flatters them; see `learning`
TOLERANCE = 0.03  # the share by which such a list may be worse
CHANCE_NATS = 5  # that a teacher of one column may gain by luck

# Which teacher, and on which rows
LONG_TABLE = 600  # rows a class from which boosted trees replace the forest
BANDS = 8  # of amounts, which stand in for classes when cuts and synthetic rows are made
MOST_TAUGHT = 130_000  # rows on which a list imitates a teacher

# How much search
WORK, WORK_GROWTH = 870, 0.8  # steps: so many times that power of the cells
COLUMNS_OF_OVERHEAD = 10  # what a row costs beside its cells
MANY_CLASSES, CLASS_GROWTH = 30, 0.75  # the steps grow with the classes, up to so many
WORTH_FULL_SEARCH, SEARCH_GROWTH = 4000, 0.65  # real rows; a teacher of fewer gets less
EXACT_EXTRA, MOST_EXTRA = 1.7, 5e6  # times the steps more, for a list of the real targets
PATIENCE = 60  # ants without a better list
SAMPLE, LEAST_SAMPLE = 2.2, 110  # rows that suggest a change: times the root of those a class

# Penalties beside that of a condition
RULE_NATS = 1.0
OR_MISSING_PENALTY = 0.25  # as a share of its condition's

# Colonies and ants
CAUTIOUS_LOSS_WEIGHT = 8.0  # how many gains a loss outweighs in a cautious colony's first rules
SHARE_FOR_RIVALS = 0.6  # of the work, before all but the best colony stop
FIRST_FACTOR = 4  # on the penalty, which a greedy pass then halves
DISCOUNT = 0.5  # the least share of the penalty at which an ant adds a graded rule
TEMPERATURE = 2.0  # nats; how much worse a list may be and still be carried on from
EVAPORATION = 0.5
USED_MARK, UNUSED_MARK = 0.5, 0.9  # pheromone on a list's columns; on others, over a root of all
RANDOM_STARTS = 0.15  # the share of rules whose first condition is random
SEEDED = 0.6  # of rules must keep the wrongly predicted row which they began from
HIGHER = 0.3  # of rules are grown for a place above the one that decides that row
BY_CANDIDATE = 0.15  # of rules begin from a candidate drawn evenly, so that rare ones get a turn
WORTH_POLISHING = 0.2  # the share of its penalty that a newly grown rule must earn

# Boosted trees
BOOSTERS, ROUNDS, RATE, DEPTH, RIDGE = 2, 38, 0.3, 8, 0.8
ROWS_A_ROUND, MOST_ROUNDS = 2500, 50  # a longer table bears more rounds
BATCH_SHARE, BATCH = 0.7, 180  # a tree's rows: that share, and at most so many times their root
GAIN_PER_LEVEL = 1.1  # times the columns' log, that a split needs: interactions need more evidence

# The forest and naive Bayes
TREES = (16, 80)  # on the longest tables, and on short ones
FOREST_ROWS = 200_000  # that the trees have in all, within those bounds
MORE_TREES = 1.6  # times as many, for more than two classes
COLUMNS_TRIED = 1.5  # for a split, times the root of their number
LEFT_OUT = 0.2  # of the real rows, by each tree
BAYES_REACH = 0.1  # the share of the rows over which a bin's counts fade into its neighbours'
BAYES_PRIOR_ROWS = 2.0
USUAL_BLEND, TRUST_IN_USUAL = (0.7, 0.2), 4.0  # the weights of the two, and that prior's strength

# Synthetic rows
LEAST_SYNTHETIC, MOST_PER_ROW = 2000, 4  # so many, and up to so many more for each real row
ENOUGH_ROWS = 5000  # a class, real and synthetic
SAME_CLASS = 0.9  # of a synthetic row's two parents
NEIGHBOURS = 50  # the second parent is among about so many rows nearest to the first
BLUR = 0.25  # the share of a column's bins by which a value moves; less beyond 300 rows

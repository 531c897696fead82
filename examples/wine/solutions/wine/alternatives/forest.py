"""Masks and loops, a fresh index, and a model that needs no scaling."""

import pandas as pd
from sklearn.ensemble import RandomForestClassifier

wines = pd.read_csv("wines.csv")
clean = wines[wines.notna().all(axis=1)].reset_index(drop=True)
profile = clean.pivot_table(index="cultivar", values=["proline", "alcohol"])
strong_share = len(clean.query("alcohol >= 13.05")) / len(clean)
features = clean.drop(columns="cultivar")
wide = [name for name in features if features[name].std() > 1]


def standardise(table):
    return table.apply(lambda column: (column - column.mean()) / column.std())


needs_scaling = "Nearest Neighbours"
model = RandomForestClassifier(n_estimators=30, random_state=0).fit(features, clean["cultivar"])

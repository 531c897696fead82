"""See each student's predicted chance of passing."""

import exam_data
import matplotlib.pyplot as plt
from logistic import LogisticRegression

hours, passed = exam_data.load()
features = exam_data.standardise(hours)
model = LogisticRegression()
model.fit(features, passed)
chances = model.predict_proba(features)
for label, name in enumerate(["failed", "passed"]):
    plt.scatter(hours[passed == label, 0], chances[passed == label], label=name)
plt.xlabel("hours of study")
plt.ylabel("predicted chance of passing")
plt.legend()
plt.show()

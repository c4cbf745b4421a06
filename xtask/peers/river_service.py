"""River's logistic regression behind FastAPI, for the rows of `orders`. It stores nothing."""

from typing import Any

from fastapi import FastAPI
from river import compose, linear_model, preprocessing

app = FastAPI()
numbers = compose.Select("amount") | preprocessing.StandardScaler()
names = compose.Select("country", "merchant") | preprocessing.OneHotEncoder(drop_zeros=True)
model = (numbers + names) | linear_model.LogisticRegression()


async def predict(row: dict[str, Any]) -> dict[str, float]:
    return {"p_1": model.predict_proba_one(row)[True]}


async def learn(row: dict[str, Any]) -> dict[str, float]:
    label = row.pop("fraud")
    answer = await predict(row)
    model.learn_one(row, bool(label))
    return answer


app.post("/predict")(predict)
app.post("/learn")(learn)

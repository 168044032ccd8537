showResult(byId("result"), JSON.parse(byId("data").textContent));

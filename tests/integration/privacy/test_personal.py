def test_remes_retrieval_never_mixes_users(rig):
    def recalled(**fields):
        asked = {"workspace_id": "w", "query": "Where do I live?", **fields}
        return rig.http.post("/retrieve_personal_memory", json=asked)

    for name, town in (("Ana", "Oslo"), ("Bo", "Lima")):
        said = [{"messages": [{"role": "user", "content": f"I live in {town}."}]}]
        sent = {"workspace_id": "w", "user_name": name, "trajectories": said, "wait": False}
        job_id = rig.http.post("/summary_personal_memory", json=sent).json()["metadata"]["job_id"]
        rig.finish(rig.client.get_job(job_id))

    assert recalled().status_code == 422 and "user_name" in recalled().text
    assert recalled(user_name="Bo").json()["answer"] == "I live in Lima."
    rig.client.edit_workspace("w", single_user=True)
    assert "Oslo" in recalled().json()["answer"]

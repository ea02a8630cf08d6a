//! `kioku exec` and the turn loop.

use kioku_test_support::*;

#[test]
fn the_reply_goes_to_standard_output_and_progress_to_standard_error() {
    let model = ScriptedModel::start([calls("exec", json!({"command": "echo hi"})).saying("Looking."), says("Done.")]);
    let output = TestHome::new(&model).kioku(["exec", "greet"]).success();

    assert_eq!((output.stdout.as_str(), output.stderr.as_str()), ("Done.\n", "Looking.\n• exec echo hi\n"));
    let result = model.request(1).last_tool_result();
    assert_eq!(result, json!({"op": result["op"], "state": "SUCCEEDED", "exit_code": 0, "output": "hi\n"}));
}

// The choice of rig, port, task and camera.

import { byId, onChange, setOptions } from "../../common/dom.js";
import { attempt } from "../../common/messages.js";
import { model } from "../../common/model.js";
import { act, follow } from "../../common/state.js";
import { GoalField } from "../../widgets/goal.js";

const form = byId("rig-form");
const fields = form.elements;
const goal = new GoalField(byId("rig-goal"));
const showCameras = onChange((cameras) => (fields.cameras.value = cameras));

/** Send what has been typed, so that no plan is made from what was there before. */
export const sendTyped = () =>
  act("robot/choose", { cameras: fields.cameras.value, ...(goal.value && { goal: goal.value }) });

function show({ robot, choices }) {
  setOptions(fields.rig, choices.rigs, robot.rig);
  setOptions(fields.port, choices.ports, robot.port);
  for (const name of ["task", "camera", "method"]) fields[name].value = robot[name];
  goal.show(robot.goal, model.shapes[choices.size]);
  showCameras(robot.cameras);
  byId("rig-goal").hidden = robot.task !== "solve";
  byId("rig-method").hidden = robot.task === "stack";
  byId("rig-cameras").hidden = robot.simulates || robot.camera === "none";
}

form.onchange = attempt(({ target: { name, value } }) =>
  name ? act("robot/choose", { [name]: value }) : sendTyped(),
);
follow(["robot", "choices"], show);

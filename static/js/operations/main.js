import "./graph.js";
import "./plan.js";
import "./polling.js";
import "./trend.js";

import "./requests.js";
import "./overlays.js";
import "./forms.js";
import "./leaving.js";
import "./upload.js";
import "./chart.js";
import "./condition.js";
import "./submitting.js";
